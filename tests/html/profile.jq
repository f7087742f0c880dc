# A profile with every kind of thing that the page draws.
def counter($event; $more):
    {event: $event, privilege: "user", covers: "thread", source: "hardware", status: "measured", unit: "count"} + $more;
def runs($samples): {total: ($samples | add), mean: ($samples | add / length), median: $samples[1], samples: $samples};
def hostile: "</script><img src=x onerror=document.title=1><!--\u001b[31m\u202e";
{
    tare: 1,
    host: {cpu: hostile},
    scopes: [
        {id: 1, parent: null, kind: "command", name: "old", count: 3, counters: {
            "instructions:u": counter("instructions"; runs([900, 1000, 1100]) + {breakdown: {regions: 1500, probes: 300, outside: 1200}}),
            "cache-misses:u": counter("cache-misses"; {status: "unavailable", reason: "this CPU has no such event"})}},
        {id: 2, parent: null, kind: "command", name: "new", count: 3, counters: {
            "instructions:u": counter("instructions"; runs([1000, 1100, 1200]))}},
        {id: 3, parent: 1, kind: "region", name: "measured", count: 10,
         counters: {"instructions:u": counter("instructions"; {total: 200, mean: 20, median: 10, histogram: [[10, 9], [110, 1]]})},
         calls: [{start: "ORIGIN+001", end: "ORIGIN+601", track: "thread 1", values: {"instructions:u": 110}}]},
        {id: 4, parent: 3, kind: "region", name: "estimated", count: 10,
         counters: {"instructions:u": counter("instructions"; {status: "estimated", total: 1260000, mean: 126000, coverage: 0.5})},
         calls: [{start: "ORIGIN+204", end: "ORIGIN+401", track: "thread 1", values: {}}]},
        {id: 5, parent: 1, kind: "region", name: "simulated", count: 10,
         counters: {"instructions:u": counter("instructions"; {source: "simulator", total: 30, mean: 3})}},
        {id: 6, parent: 1, kind: "region", name: "apportioned", count: 10,
         counters: {"instructions:u": counter("instructions"; {status: "apportioned", total: 4000, mean: 400})}},
        {id: 7, parent: 1, kind: "region", name: hostile, count: 10,
         counters: {"constructor": counter("cycles"; {total: 5}), "instructions:u": counter("instructions"; {status: "unavailable", reason: hostile})}}
    ],
    comparisons: [{scope: 2, baseline: 1, counter: "instructions:u", change_percent: 10, low: 5, high: 20, verdict: "more"}],
    findings: [
        {id: "user-only", severity: "note", scope: null, message: "a note", advice: "advice"},
        {id: "unbalanced-region", severity: "warning", scope: 7, message: hostile, advice: hostile}
    ]
}
