#!/usr/bin/env bash
# perf stat's default table, hybrid CPUs, cgroups, and poop's table.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
cp "$TARE_SOURCE"/tests/fuzz/seeds/{perf_stat,poop}/* .
read_back() {
  check_status 0 tare report --format json "$1"
  check_json out "$2"
}

read_back table.txt '(.scopes | length == 1 and (.[0].name | test("^./sort it.s .all.$"))) and (finding("unread-input") | not)
  and (.scopes[0].counters | map_values(.total) == {"task-clock:u": 1204500000, "page-faults:u": 12345,
    "cycles:u": 4e9, "instructions:u": 9000000001, "stalled-cycles-backend:u": null, "branches:u": null,
    "power/energy-pkg/ (micro-Joules)": 7250000, "wall-time": 2000500000, "user-time": 1.1e9, "system-time": 104500000}
    and .["cycles:u"].coverage == 0.75 and .["instructions:u"].coverage == 0.5)'
jq .scopes out >expected
for script in 'y/,./.,/; s/,\/sort/.\/sort/' 's/\([0-9]\),/\1 /g' 's/\([0-9]\),/\1\xe2\x80\xaf/g' "s/\([0-9]\),/\1'/g" \
  's/\([0-9]\),/\1/g' 's/4,000,000,000/4,00,00,00,000/' 's/$/\r/' 's/^/> /' 's,^,// ,' 's/   */\t/g' 's/2.25/\x1b[32m&\x1b[m/'; do
  sed "$script" table.txt >variant.txt
  tare report --format json variant.txt | jq .scopes | cmp - expected || fail "after sed '$script'"
done
printf '%s\n' '  500  cycles  # 1.0 GHz  (60.00%)' '    # 0.2 GHz  of_another  (42.80%)' >metric.txt
read_back metric.txt '.scopes[0].counters.cycles.coverage == 0.6'
sed -n 5,8p table.txt >paste.txt
read_back paste.txt '.scopes[0].counters | length == 4 and .["page-faults:u"].total == 12345'
printf '%s\n' '$ perf stat -e uops.any,r1a8 ./old' '12 apples' '  1,200  uops.any' '  7  r1a8' '$ perf stat -e cs ./new' '  9  cs' >typed.txt
read_back typed.txt '[.scopes[] | [.name, (.counters | map_values(.total))]] ==
  [["perf stat -e uops.any,r1a8 ./old", {"uops.any": 1200, r1a8: 7}], ["perf stat -e cs ./new", {cs: 9}]]'
sed 's/12,345/12,3?5/' table.txt >smudged.txt
read_back smudged.txt 'any(.findings[]; .id == "unread-input" and .severity == "warning" and (.message | test("line 6 ")))'

cat >old.txt <<'END'
 Performance counter stats for 'make' (4 runs):

       1500,250000 task-clock                #    0,990 CPUs utilized            ( +-  1,00% )
         20,500000      cpu-clock (msec)
         2.000.000 cycles                    #    1,333 GHz                      ( +-  0,50% ) [60,00%]
               300 raw 0x1a8

       1,520000000 seconds time elapsed                                          ( +-  2,00% )
END
read_back old.txt '.scopes[0] | .count == 4 and (.counters | .["task-clock"].mean == 1500250000 and .["cpu-clock"].mean == 20500000
  and .r1a8.total == 1200 and (.cycles | .mean == 2e6 and .stddev == 2e4 and .coverage == 0.6) and .["wall-time"].stddev == 60800000)'

cat >intervals.txt <<'END'
#           time core            cpus             counts unit events
     1.000100000 S0-D0-C0           2              1,100      cs
     1.000100000 S0-D0-C1           2                200      cs
     1.000100000 S0-D0-C0           2                  9      faults
7 frames drawn
     2.000200000 S0-D0-C0           2                 30      cs
     2.000200000 S0-D0-C1           2                  4      cs
END
read_back intervals.txt '(.scopes | map(.counters.cs.total)) == [1334, 1300, 34] and (.scopes[0] |
  (.threads | map(.totals.cs)) == [1130, 204] and .counters.faults.status == "unavailable")'

# Output with no newline at its end runs into perf's next line.
sed '6s/^/frame 8/' intervals.txt >glued.txt
read_back glued.txt '.scopes[0].counters.cs.total == 1334'
for place in CPU S0-D0-C N; do
  printf "done 3${place}0,%s5,,cs,9,100.00,,\n${place}1,%s6,,cs,9,100.00,,\n" "$([[ $place == CPU ]] || echo 2,)"{,} >glued.csv
  read_back glued.csv '.scopes[0].counters.cs.total == 11 and .findings == []'
done
check_status 2 tare report - <<<'done441,,cs,9,100.00,,'
check_text err 'see line 1'
printf '%s\n' '#  time  counts unit events' '  0.100000000,CPU0,?,,cs,9,100.00,,' '  0.100000000,CPU1,1,,cs,9,100.00,,' \
  '  0.200000000,CPU'{0,1}',2,,cs,9,100.00,,' >cleared.csv
read_back cleared.csv '(.scopes | map(.counters[].total)) == [5, 1, 4] and any(.findings[]; .message | test("line 2 "))'

printf '%s\n' " Performance counter stats for process id '7':" '  Web Content-7      1,500      cs' '     io-8   2   cs' >threads.txt
read_back threads.txt '.scopes[0] | .name == "process id 7" and (.threads | map([.tid, .totals.cs])) == [[7, 1500], [8, 2]]'

printf '%s\n' " Performance counter stats for 'system wide':" '  5.00 msec cpu-clock   db  # 0.1 CPUs utilized' '  8   cs   web' \
  '  9   cs   db' '  0.5 seconds time elapsed' >cgroups.txt
read_back cgroups.txt '.scopes | map([.name, .details.cgroup, .counters.cs.total, .counters.cs.covers, .counters["wall-time"].total])
  == [["cgroup db", "db", 9, "cpu", 5e8], ["cgroup web", "web", 8, "cpu", 5e8]]'
read_back cgroups.csv '.scopes | map([.name, .counters[].total, .counters[].status]) ==
  [["cgroup db", 10500000, 30, "measured", "measured"], ["cgroup system.slice/a", 2250000, 4, "measured", "estimated"]]'

read_back hybrid.txt '(finding("unread-input") | not) and (.scopes[0].counters |
  (.["cycles:u"] | .total == 9e6 and .status == "measured" and .privilege == "user") and .["cpu_atom/cycles/u"].total == 1e6
  and .["branches:u"].total == 700 and (.["cpu_core/branches:u/"] | .privilege == "user" and .event == "cpu_core/branches/")
  and (.instructions | .total == 1800 and .status == "estimated" and .coverage == 0.5))'
printf '%s\n' 1000,,cpu_core/cycles/,756,75.00,, 1000,,cpu_atom/cycles/,244,24.00,, >rounded.csv
read_back rounded.csv '.scopes[0].counters | .cycles.status == "measured" and map(.total) == [1000, 756, 244]'
sed "s/'spin'/'system wide'/" hybrid.txt >wide.txt
read_back wide.txt '.scopes[0].counters["cycles:u"] | .total == 15e6 and .status == "estimated"'

printf '%s\n' " Performance counter stats for 'threads':" '  1,000  cpu_atom/cycles/  (60.00%)' '  2,000  cpu_core/cycles/  (70.00%)' >ended.txt
read_back ended.txt '.scopes[0].counters.cycles | .total == 2000 and .status == "estimated"'

read_back two.txt '(.scopes[0] | .name == "./old input" and .count == 40 and (.counters | .["wall-time"].mean == 12e7
  and .["wall-time"].stddev == 15e5 and .["peak-rss"].max == 26e5 and (.["branch-misses:u"] | .mean == 950 and .status == "measured")
  and (.["instructions:u"] | .low == 799.5e6 * 40 and .privilege == "user"))) and .comparisons[0].verdict == "more"'
head -6 two.txt >poop.txt
echo '1700000000,,instructions,10,100.00,,' >perf.csv
check_status 0 tare diff --format json poop.txt perf.csv
check_text out 'instructions is user only before and user plus kernel after'

if LC_ALL=C perf stat -r 2 -e page-faults -o real.txt true 2>/dev/null; then
  read_back real.txt ".scopes[0] | .count == 2 and first(.counters[]).mean == $(awk '/page-faults/ { print $1 }' real.txt)"
fi
