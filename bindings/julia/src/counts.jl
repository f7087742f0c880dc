# struct tare_counters_options and struct tare_count, of tare/counters.h.
struct Options
    size::Csize_t
    events::Ptr{UInt8}
    target::Cint
    id::Cint
    cpus::Ptr{UInt8}
    shares::Csize_t
end

struct RawCount
    size::Csize_t
    value::Cdouble
    low::Cdouble
    high::Cdouble
    coverage::Cdouble
    status::Cstring
    reason::Cstring
end

const CALLING_THREAD, PROCESS = Cint(0), Cint(1)

"One event's count. `value` is `missing`, never 0, if it was not counted, and `reason` says why."
struct Count
    value::Union{Float64,Missing}
    low::Union{Float64,Missing}
    high::Union{Float64,Missing}
    coverage::Float64
    status::Symbol
    reason::String
end

"What `Tare.measure` gives: index it by event, or show it for the table."
struct Counts
    counts::Dict{String,Count}
    table::String
end

Base.getindex(counts::Counts, event::AbstractString)::Count = counts.counts[event]
Base.show(io::IO, ::MIME"text/plain", counts::Counts)::Nothing = print(io, counts.table)

struct Measurement
    set::Handle
    before::Handle
    after::Handle
    was_sticky::Bool
end

function release(measurement::Measurement)::Nothing
    @ccall library.tare_snapshot_free(measurement.before::Handle)::Cvoid
    @ccall library.tare_snapshot_free(measurement.after::Handle)::Cvoid
    @ccall library.tare_counters_close(measurement.set::Handle)::Cvoid
    return unpin(measurement.was_sticky)
end

take(snapshot::Handle)::Nothing = check(@ccall library.tare_snapshot_take(snapshot::Handle)::Cint)

function prepare(events::Union{AbstractString,Nothing}; threads::Bool=true, shares::Bool=false)::Measurement
    names = String(something(events, ""))
    set, before, after = Ref(C_NULL), Ref(C_NULL), Ref(C_NULL)
    was_sticky = pin()
    try
        GC.@preserve names begin
            options = Options(sizeof(Options), isnothing(events) ? C_NULL : pointer(names),
                threads ? PROCESS : CALLING_THREAD, 0, C_NULL, shares)
            check(@ccall library.tare_counters_open(set::Ptr{Handle}, options::Ref{Options})::Cint)
        end
        for snapshot in (before, after)
            check(@ccall library.tare_snapshot_new(snapshot::Ptr{Handle}, set[]::Handle)::Cint)
        end
        # So that neither compiling nor first use falls between the two real ones.
        take(after[])
    catch
        release(Measurement(set[], before[], after[], was_sticky))
        rethrow()
    end
    return Measurement(set[], before[], after[], was_sticky)
end

function count_of(measurement::Measurement, counter::Int)::Count
    raw = Ref(RawCount(sizeof(RawCount), NaN, NaN, NaN, NaN, C_NULL, C_NULL))
    result = @ccall library.tare_snapshot_subtract(measurement.after::Handle, measurement.before::Handle,
        counter::Cint, raw::Ptr{RawCount})::Cint
    result == -Libc.ENODATA || check(result)
    known(value::Float64)::Union{Float64,Missing} = isnan(value) ? missing : value
    return Count(known(raw[].value), known(raw[].low), known(raw[].high), raw[].coverage,
        Symbol(unsafe_string(raw[].status)), raw[].reason == C_NULL ? "" : unsafe_string(raw[].reason))
end

function table_of(measurement::Measurement, title::String)::String
    profile, text, size = Ref(C_NULL), Ref{Ptr{UInt8}}(C_NULL), Ref{Csize_t}(0)
    check(@ccall library.tare_snapshot_profile(measurement.after::Handle, measurement.before::Handle,
        title::Cstring, profile::Ptr{Handle})::Cint)
    GC.@preserve text size begin
        stream = @ccall open_memstream(text::Ptr{Ptr{UInt8}}, size::Ptr{Csize_t})::Handle
        result = @ccall library.tare_profile_print(profile[]::Handle, stream::Handle, C_NULL::Ptr{Cchar})::Cint
        stream == C_NULL || @ccall fclose(stream::Handle)::Cint
    end
    @ccall library.tare_profile_free(profile[]::Handle)::Cvoid
    try
        check(result)
        return unsafe_string(text[], size[])
    finally
        Libc.free(text[])
    end
end

function counts_of(measurement::Measurement, title::String)::Counts
    counts = Dict{String,Count}()
    while (name = @ccall library.tare_counters_name(measurement.set::Handle, length(counts)::Cint)::Cstring) != C_NULL
        counts[unsafe_string(name)] = count_of(measurement, length(counts))
    end
    return Counts(counts, table_of(measurement, title))
end

"""
    Tare.measure(f, [events]; threads=true, shares=false) -> Counts

As [`@tare`](@ref), but gives the counts of `f()` and prints nothing.
"""
function measure(f::F, events::Union{AbstractString,Nothing}=nothing; options...)::Counts where {F}
    measurement = prepare(events; options...)
    try
        take(measurement.before)
        f()
        take(measurement.after)
        return counts_of(measurement, string(nameof(typeof(f))))
    finally
        release(measurement)
    end
end

"""
    @tare ["cycles,instructions"] [threads=false] [shares=true] expression

Counts the expression over all of the process's threads, prints a table and gives its value. Events
are as `tare stat -e` takes them. `threads=false` counts the calling thread only, and `shares=true`
adds each thread's part. As with `@time`, a first call includes compiling.
"""
macro tare(arguments::Any...)
    isempty(arguments) && throw(ArgumentError("@tare needs an expression"))
    settings, body = arguments[1:end-1], arguments[end]
    is_option(argument::Any)::Bool = Meta.isexpr(argument, :(=))
    options = [Expr(:kw, option.args[1], esc(option.args[2])) for option in settings if is_option(option)]
    events = [esc(argument) for argument in settings if !is_option(argument)]
    length(events) > 1 && throw(ArgumentError("@tare takes its events as one string"))
    title = replace(string(Base.remove_linenums!(deepcopy(body))), r"\s+" => " ")
    measured = quote
        take(measurement.before)
        local value = $(esc(body))
        take(measurement.after)
        print(counts_of(measurement, $title).table)
        value
    end
    return quote
        local measurement = prepare($(isempty(events) ? nothing : events[1]); $(options...))
        $(finally_expr(measured, :(release(measurement))))
    end
end
