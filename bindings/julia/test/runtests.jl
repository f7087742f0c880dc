# Run with two threads or more. The regions are left for the caller to check, in TARE_OUTPUT.
using LinearAlgebra, Tare, Test

const PAGE = Int(@ccall getpagesize()::Cint)

"Exactly one fault for each page."
function touch(pages)
    memory = @ccall mmap(C_NULL::Ptr{Cvoid}, (pages * PAGE)::Csize_t, 3::Cint, 0x22::Cint, (-1)::Cint, 0::Clong)::Ptr{UInt8}
    @ccall madvise(memory::Ptr{UInt8}, (pages * PAGE)::Csize_t, 15::Cint)::Cint # no huge pages
    foreach(page -> unsafe_store!(memory, 1, 1 + page * PAGE), 0:pages-1)
end

on_each_thread(pages) = Threads.@threads :static for _ in 1:Threads.nthreads()
    touch(pages)
end

"The kernel's own account of the process, and of this thread, in ns."
function cpu_time(clock)
    time = Ref((0, 0))
    @ccall clock_gettime(clock::Cint, time::Ptr{Cvoid})::Cint
    return time[][1] * 10^9 + time[][2]
end

@testset "all threads, unless told otherwise" begin
    faults(; options...) = Tare.measure(() -> on_each_thread(3000), "page-faults:u"; options...)["page-faults:u"].value
    faults(), faults(threads=false)
    @test faults() ≈ 3000 * Threads.nthreads() atol = 100
    @test faults(threads=false) <= 3100
end

@testset "a BLAS call" begin
    BLAS.set_num_threads(2)
    a, c = rand(1200, 1200), zeros(1200, 1200)
    spent = zeros(2)
    function multiply()
        spent .= .-cpu_time.((2, 3))
        mul!(c, a, a)
        spent .+= cpu_time.((2, 3))
    end
    Tare.measure(multiply, "task-clock")
    counted = Tare.measure(multiply, "task-clock")["task-clock"].value
    @test counted ≈ spent[1] rtol = 0.15
    @test counted > 1.2 * spent[2]
end

@testset "the table" begin
    path = tempname()
    value = redirect_stdio(stdout=path) do
        @tare "page-faults:u,wall-time" shares = true answer = (on_each_thread(10); 42)
        answer
    end
    @test value == 42
    table = read(path, String)
    @test occursin("whole process", table) && occursin("page-faults:u", table) && occursin("by thread", table)
    @test_throws Tare.TareError @tare "no-such-event" 1
    @test_throws DomainError @tare "wall-time" sqrt(-1)
end

@testset "what was not counted is missing" begin
    count = Tare.measure(() -> 1, "wall-time,peak-rss")["peak-rss"]
    @test ismissing(count.value) && count.status == :unavailable && !isempty(count.reason)
end

@testset "tasks that yield stay on their thread" begin
    function wander()
        kept = @region "wander" begin
            first = Threads.threadid()
            all(_ -> (yield(); Threads.threadid() == first), 1:200)
        end
        return kept && !current_task().sticky
    end
    busy = Threads.Atomic{Bool}(true)
    others = [Threads.@spawn (while busy[]; yield(); end) for _ in 1:4]
    @test all(_ -> fetch(Threads.@spawn wander()), 1:20)
    busy[] = false
    foreach(wait, others)
end

function regions(name)
    for _ in 1:1000
        @region "empty" nothing
    end
    for _ in 1:5
        @region name touch(100)
    end
    @test_throws DomainError @region "throws" sqrt(-1)
end
touch(1)
regions("touch")
