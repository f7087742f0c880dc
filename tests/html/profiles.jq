# Profiles whose pages have known contents.
def counter($event; $more):
    {event: $event, privilege: "user", covers: "thread", source: "hardware", status: "measured", unit: "count"} + $more;
def instructions($more): {"instructions:u": counter("instructions"; $more)};
def wall($more): {"wall-time": counter("wall-time"; {privilege: "all", source: "clock", unit: "ns"} + $more)};
def runs($samples):
    {total: ($samples | add), mean: ($samples | add / length), min: $samples[0], median: $samples[1], max: $samples[2], samples: $samples};
def scope($id; $parent; $kind; $name; $count; $counters): {$id, $parent, $kind, $name, $count, $counters};
def hostile: "</script><img src=x onerror=document.title=1><!--\u001b[31m\u202e";

def marks: {
    tare: 1,
    host: {cpu: hostile},
    scopes: ([
        scope(1; null; "command"; hostile; 3; instructions(runs([900, 1000, 1100]) + {breakdown: {regions: 1500, probes: 300, outside: 1200}})
            + {"cache-misses:u": counter("cache-misses"; {status: "unavailable", reason: "this CPU has no such event"})}),
        scope(2; 1; "region"; "measured"; 10; instructions({total: 200, mean: 20, median: 10, histogram: [[10, 9], [110, 1]]})),
        scope(3; 2; "region"; "estimated"; 10; instructions({status: "estimated", total: 1260000, mean: 126000, coverage: 0.5})),
        scope(4; 1; "region"; "simulated"; 10; instructions({source: "simulator", total: 30, mean: 3})),
        scope(5; 1; "region"; "apportioned"; 10; instructions({status: "apportioned", total: 4000, mean: 400})),
        scope(6; 1; "region"; hostile; 10; {constructor: counter("cycles"; {total: 5})} + instructions({status: "unavailable", reason: hostile}))]
        + [range(13) | scope(7 + .; 1; "interval"; "interval \(.)"; 1; instructions({total: (. * 5 % 13)}))]),
    findings: [
        {id: "user-only", severity: "note", scope: null, message: "a note", advice: "advice"},
        {id: "unbalanced-region", severity: "warning", scope: 6, message: hostile, advice: hostile}]
};

def change($scope; $baseline; $percent; $low; $high; $verdict):
    {$scope, $baseline, counter: "instructions:u", change_percent: $percent, $low, $high, $verdict, details: {method: "unpaired"}};
def changes: {
    tare: 1,
    scopes: [
        scope(1; null; "command"; "old"; 3; instructions(runs([900, 1000, 1100]))),
        scope(2; null; "command"; hostile; 3; instructions(runs([3900, 4000, 4100]))),
        scope(3; 1; "region"; "a region whose name is far longer than a telephone is wide"; 3; instructions({total: 300, mean: 100})),
        scope(4; 2; "region"; "a region whose name is far longer than a telephone is wide"; 6; instructions({total: 300, mean: 50}))],
    comparisons: [change(2; 1; 300; 100; 1500; "more"), change(4; 3; -50; -75; 20; "unresolved")]
};

def call($start; $stop; $time): {start: "ORIGIN+\($start)", end: "ORIGIN+\($stop)", track: "thread 1", values: {"wall-time": $time}};
def share($value): {status: "measured", $value, unit: "%"};
def on_rank($rank; $time): {pid: (10 + $rank), tid: (10 + $rank), $rank, count: 1, totals: {"wall-time": $time}};
# Tracing stopped after the first request. The slowest came later.
def server: {
    tare: 1,
    scopes: [
        scope(1; null; "command"; "server"; 1; wall({covers: "process", total: 2000000000})
            + {"package-energy": counter("package-energy"; {privilege: "all", covers: "socket", unit: "nJ", total: 30000000000})})
            + {metrics: {retiring: share(40), "bad-speculation": share(10), "frontend-bound": share(20), "backend-bound": share(30)}},
        scope(2; 1; "region"; "request"; 4; wall({total: 1000, mean: 250, median: 100, max: 500}))
            + {details: {items: 50}, calls: [call("001"; 301; 300)],
               slowest: [call(401; 901; 500) + {number: 3, tag: "18446744073709551615", items: 40}, call("001"; 301; 300) + {number: 1}]},
        scope(3; 2; "region"; "parse"; 2; wall({total: 147, mean: 73.5, median: 50, max: 97}))
            + {calls: [call(104; 201; 97), call(221; 271; 50)], slowest: [call(104; 201; 97) + {number: 1}]},
        scope(4; 1; "region"; "solve"; 2; wall({covers: "process", total: 400, mean: 200})) + {threads: [on_rank(0; 100), on_rank(1; 300)]}]
};

def point($family; $n; $cost):
    scope(null; null; "command"; "\($family) \($n)"; 3; wall(runs([$cost, $cost, $cost])))
    + {details: {family: "\($family) {n}", parameter: "n", parameter_value: $n}};
def scan: {
    tare: 1,
    details: {view: "compare"},
    scopes: ([(10, 100, 1000) | point("linear"; .; 1000 * .), point("square"; .; 10 * . * .)] | to_entries | map(.value + {id: (.key + 1)}))
};

# main calls parse and one other function, and has 100 instructions of its own.
def simulated($parse; $other): (100 + $parse + 200) as $main | {
    tare: 1,
    scopes: [scope(1; null; "command"; "app"; 1; instructions({source: "simulator", covers: "process", total: $main, mean: $main})) + {graph: {
        runs: 1, counters: ["instructions:u"], calls: [], lines: [],
        functions: [["main", 100, $main], ["parse", $parse, $parse], [$other, 200, 200]]
            | map({name: .[0], object: "app", calls: 1, self: [.[1]], inclusive: [.[2]]}),
        paths: [{parent: null, function: 0, inclusive: [$main]}, {parent: 0, function: 1, inclusive: [$parse]}, {parent: 0, function: 2, inclusive: [200]}]}}]
};
def before: simulated(200; "old");
def after: simulated(700; hostile);

# The GPU starts 30 s after the host, in a trace with times of day.
def trace: {traceEvents: [
    {ph: "M", name: "thread_name", pid: 1, tid: 1, args: {name: "the worker that loads the training data"}},
    {ph: "X", cat: "cpu_op", name: "aten::mm", pid: 1, tid: 1, ts: 1700000000000000, dur: 30000000},
    (30, 33 | {ph: "X", cat: "kernel", name: "gemm", pid: 0, tid: 7, ts: (1700000000000000 + . * 1000000), dur: 1000000})]};
