#!/bin/bash
# Logs that hold runs with and without probes, and the logs of TFLM's benchmarks.
# shellcheck source=tests/bare/common.sh
. "$TARE_SOURCE/tests/bare/common.sh"
cp "$TARE_SOURCE/tests/fuzz/seeds/firmware/playground.log" probed.log

# plain TICKS TOTAL: the same model, with counters that nothing started.
plain() {
  sed -E "s/,900/,$1/; s/^( +[01] +\|).*/\1 0 | 0 | n\/a | 0/; \$s/.*/$2 cycles total/" probed.log
}
{ plain 1100 1594800 && cat probed.log && plain 1100 1594800; } >faster.log
read_log faster.log
check 'all_of("command") | map([.name, .count, .counters.cycles.mean]) ==
  [["digits (no probes)", 2, 1594800], ["digits", 1, 1390000]]'
check 'warnings == ["observer-effect"] and
  (message("observer-effect") | test("5,002 more probe pairs .* 205k fewer cycles.*0 CONV_2D \\(-18.2%"))'
# 5,002 pairs explain 55,022 cycles.
{ cat probed.log && plain 847 1335000; } >fair.log
read_log fair.log
check '(all_of("command") | map(.count)) == [1, 1] and warnings == []'

# runs COUNTER EXPECTED: each command's name, runs, mean and layers.
runs() {
  read_log took.log
  check "[all_of(\"command\")[] as \$run | [\$run.name, \$run.count, \$run.counters[\"$1\"].mean,
    [all_of(\"layer\")[] | select(.parent == \$run.id) | .counters[\"$1\"].mean]]] == $2 and warnings == []"
}
cat >took.log <<'END'
CONV_2D took 700 ticks (7 ms).
RELU took 30 ticks (0 ms).
SpeechIterations(1) took 750 ticks (7 ms)
CONV_2D took 720 ticks (7 ms).
RELU took 10 ticks (0 ms).
SpeechIterations(1) took 770 ticks (7 ms)
CONV_2D took 600 ticks (6 ms).
RELU took 20 ticks (0 ms).
SilenceIterations(1) took 640 ticks (6 ms)
END
runs ticks '[["SpeechIterations(1)", 2, 760, [710, 20]], ["SilenceIterations(1)", 1, 640, [600, 20]]]'

# The total may come first. That of ten iterations is not the total of any list.
cat >took.log <<'END'
SetUp took 90 ticks (0 ms).

SpeechIterations(1) took 750 ticks (7 ms)
CONV_2D took 700 ticks (7 ms).
RELU took 30 ticks (0 ms).

SilenceIterations(1) took 640 ticks (6 ms)
CONV_2D took 600 ticks (6 ms).
RELU took 20 ticks (0 ms).

SpeechIterations(10) took 7400 ticks (74 ms)
END
runs ticks '[["SetUp", 1, 90, [90]], ["SpeechIterations(1)", 1, 750, [700, 30]],
  ["SilenceIterations(1)", 1, 640, [600, 20]], ["SpeechIterations(10)", 1, 7400, []]]'

printf '%s\r\n' 'wifi_init took 12 us' 'ready' 'CONV_2D took 700 us' 'RELU took 30 us' 'Invoke took 750 us' >took.log
runs wall-time '[["Invoke", 1, 750000, [700000, 30000]]]'
[[ $(tare report took.log) != *ticks* ]] || fail "microseconds are shown as ticks"
echo 'wifi_init took 12 us' >other.log
check_status 2 tare report other.log
