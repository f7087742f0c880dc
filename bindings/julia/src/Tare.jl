"""
Performance counters that say what they cover and what they cost: [`@tare`](@ref) for one
expression, and [`@region`](@ref) for the parts of a program.

libtare is found as the loader finds `libtare.so.0`, or at the path in `TARE_LIBRARY`.
"""
module Tare

export @region, @tare

library::String = "libtare.so.0"

function __init__()::Nothing
    global library = get(ENV, "TARE_LIBRARY", library)
    return nothing
end

"A failure of libtare, with its cause."
struct TareError <: Exception
    message::String
end

Base.showerror(io::IO, error::TareError)::Nothing = print(io, "tare: ", error.message)

"Each thread has its own last error, so this must follow the call at once."
function check(result::Cint)::Nothing
    result < 0 && throw(TareError(unsafe_string(@ccall library.tare_last_error()::Cstring)))
    return nothing
end

"Keeps this task on its thread, whose counters are being read. Gives what `unpin` needs."
@inline function pin()::Bool
    task = current_task()
    was_sticky = task.sticky
    task.sticky = true
    return was_sticky
end

@inline function unpin(was_sticky::Bool)::Nothing
    current_task().sticky = was_sticky
    return nothing
end

"Like `try`/`finally`, but what `body` assigns stays visible after it, as with `@time`."
finally_expr(body::Any, cleanup::Expr)::Expr = Expr(:tryfinally, body, cleanup)

include("regions.jl")
include("counts.jl")

end
