const Handle = Ptr{Cvoid}

"One use of `@region`. Precompiling stores a null pointer, so each process looks the name up."
mutable struct Site
    handle::Handle
end

lookup(name::AbstractString)::Handle = @ccall library.tare_region_get(name::Cstring)::Handle

@inline function lookup(site::Site, name::String)::Handle
    site.handle == C_NULL && (site.handle = lookup(name))
    return site.handle
end

@inline enter(handle::Handle)::Nothing = @ccall library.tare_region_begin(handle::Handle)::Cvoid

@inline function leave(handle::Handle, was_sticky::Bool)::Nothing
    @ccall library.tare_region_end(handle::Handle)::Cvoid
    return unpin(was_sticky)
end

"""
    @region "name" expression

Counts the expression as one call of a region, and gives its value. A table appears on stderr at
exit, or the regions join the profile of `tare stat`.

A region counts its thread. The task stays on that thread meanwhile, and if it yields, what other
tasks do there is counted too.
"""
macro region(name::Any, body::Any)
    found = name isa String ? :(lookup($(Site(C_NULL)), $name)) : :(lookup($(esc(name))))
    return quote
        local handle = $found
        local was_sticky = pin()
        enter(handle)
        $(finally_expr(esc(body), :(leave(handle, was_sticky))))
    end
end

"Writes this process's regions so far. The extension picks the format."
function save(path::AbstractString)::Nothing
    profile = Ref{Handle}()
    check(@ccall library.tare_profile_fetch(profile::Ptr{Handle})::Cint)
    try
        check(@ccall library.tare_profile_save(profile[]::Handle, path::Cstring, C_NULL::Ptr{Cchar})::Cint)
    finally
        @ccall library.tare_profile_free(profile[]::Handle)::Cvoid
    end
end
