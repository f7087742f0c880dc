#!/usr/bin/env bash
# The firmware library with counters of known behaviour; see scenes.c.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"

play() {
  firmware_scenes "$1" >serial.log
  read_log serial.log
}

# Calls of 1 to 100 cycles over two runs, with 0 to 3 probes nested in each.
play spread
check 'cycles("outer") | [.total, .self, .mean, .min, .median, .p99, .max] == [5050, 5050, 50.5, 1, 50, 99, 100]
  and (.stddev | near(29.0115; 0.0001))'
check 'scope("outer").counters["bus-bytes"] | .total == 10100 and .unit == "bytes" and .overhead == 0'
check 'scope("inner").count == 150 and cycles("inner").max == 0 and scope("spread").count == 2'
check 'cycles("spread") | .breakdown.regions == 5050 and .breakdown.outside == 2 * 507 and
  (.breakdown | add) == .total'
check_text serial.log '^  outer +50 +3775 +76 +7550 +151$'

play many-bins
check 'cycles("wide") | .max == 159201 and .total == 21253400 and has("median") == false'
check 'message("regions-dropped") | test("histogram")'

# 12 levels and 8 names fit. What does not is counted in its parent.
play full
check '(all_of("region") | length == 20) and (all_of("layer") | length == 4) and cycles("descend").total == 300'
check 'message("regions-dropped") | test("parents: 50") and test("first 4: 6")'
check_text serial.log 'region table is full: 50$'

play unbalanced
check 'cycles("outer").total >= 300 and cycles("forgotten").status == "unavailable" and
  cycles("UNFINISHED").status == "unavailable"'
check 'message("unbalanced-region") | test("stray") and test("forgotten") and test("still open") and test("UNFINISHED")'

play names
check 'all_of("region") | map(.name) == ["50% of *all* @tare1 \u001b[31m café\n", ""]'
! grep -q $'\033' serial.log || fail "an escape reached the serial port"

play switched
check 'all_of("command") | map(.name) == ["model", "model (regions off)", "halfway (regions off)"] and
  .[1].details.idle_calls == 3'
check 'all_of("layer") | map(.counters.cycles.total) == [3000, 3000]'
check 'all_of("region") | map([.name, .counters.cycles.total]) == [["row", 3000], ["ended off", 3000]]'
check 'warnings == []'

# Probes that cost only what they should are no observer effect.
grep '^@tare1 1 ' serial.log >on.log
grep '^@tare1 2 ' serial.log >off.log
tare diff --format json off.log on.log >p.json
check '(finding("observer-effect") | not) and any(.comparisons[]; .change_percent > 0)'

play stuck
check 'scope("copy").counters | .cycles.status == "unavailable" and .["bus-bytes"].total == 64'
check 'warnings == ["counter-stuck"]'

play playground
diff - <(grep -v '^@' serial.log) <<'END'
 Counter |  Total | Starts | Average |     Raw
---------+--------+--------+---------+--------------
    0    |  9999  |     1  |  9999   |         9999
    1    |     0  | 100000  |     0   |            0
    2    |    10k |     4  |  2500   |        10000
    3    |  5000M |     2  |  2500M  |   5000000000
    4    | 10000k |     1  | 10000k  |      9999999
    5    |    77  |     0  |   n/a   |           77
    6    |     0  |     0  |   n/a   |            0
    7    |     0  |     0  |   n/a   |            0
   63    | 10000k |     3  |  3333k  |      9999999
4294967295 100000 0 0
END
check 'cycles("counter 3") | .total == 5000000000 and .overhead == 7 and .details.probe_pair == 14'
check 'message("regions-dropped") | test("0 to 63: 4")'
