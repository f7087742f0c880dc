#!/usr/bin/env bash
# Whole logs of CFU Playground, TensorFlow Lite Micro and tare, as terminals save them.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
cp "$TARE_SOURCE"/tests/fuzz/seeds/firmware/*.log .

read_log playground.log
check 'all_of("layer") | map([.name, .counters.cycles.total]) ==
  [["CONV_2D", 921600], ["MAX_POOL_2D", 51200], ["CONV_2D", 409600], ["SOFTMAX", 3072]]'
check 'all_of("operator") | map([.name, .details.layers, .counters.cycles.total])[0] == ["CONV_2D", 2, 1331200]'
check 'cycles("digits").total == 1390000 and scope("digits").details.outside_layers == 4528 and finding("unattributed")'
check 'cycles("SOFTMAX").details.resolution == 1024 and warnings == [] and (all_of("region") | length == 2)'
check 'scope("counter 1") | .count == 5000 and
  (.counters.cycles | [.total, .raw, .overhead, .details.probe_pair] == [500123, 515123, 3, 11])'
read_log playground.log --tick-cycles 1000
check 'cycles("SOFTMAX").total == 3000 and cycles("digits").total == 1390000'
read_log playground.log --tick-cycles 4096
check 'warnings == ["unattributed"]'

# Version 1 of the lines is a stored format: this log must always read the same.
read_log lines.log
check 'cycles("outer") | [.raw, .total, .self, .overhead, .details.probe_pair] == [9000, 8000, 5000, 16, 54]'
check 'cycles("a b") | [.min, .median, .max, .mean, .stddev] == [900, 1000, 1100, 1000, 100]'
check 'scope("CONV_2D") | [.start, .end, .counters.cycles.total, (.calls | length)] == [10, 9500, 8100, 1]'
check 'cycles("stored").breakdown == {regions: 8000, probes: 1500, outside: 500} and warnings == []'

for log in playground.log lines.log tflm.log; do
  read_log $log
  jq -S .scopes,.findings p.json >clean.json
  while read -r edit; do
    sed -E "$edit" $log >changed.log
    read_log changed.log
    jq -S .scopes,.findings p.json | diff -q - clean.json >/dev/null || fail "$log changed with $edit"
  done <<'END'
s/$/\r/
s/^/\r/
s/$/\r\r/
s/$/\n/
s/^/\x1b[1;32m/;s/$/\x1b[0m  /
s/(CONV|cycles)/\x1b[31m\1\x1b[m/
s/^/[2024-03-01 12:00:01.123] /
s/^/12:00:01.123 -> /
s/^/2024-03-01 12:00:01,123 INFO /
s/^/13:45:01.1234 [INFO] uart: [host: 1.2s (+1.2s)|virt: 0.1s (+0.1s)] /
1s/^/\x00\xff\xfeboot, stage 2\nloaded 1,024 bytes\n/
END
  tr '\n' '\r' <$log | tare report --format json - | jq -S .scopes,.findings | diff - clean.json
done

{ yes 'sensor ready' | head -n 100000 || true; } | cat - playground.log >late.log
read_log late.log
check 'cycles("digits").total == 1390000'

for total in '  1390k (     1390000) cycles total' '1390k 1390000 cycles total' '1390000 cycles total'; do
  sed "\$s/.*/$total/" playground.log >total.log
  read_log total.log
  check 'cycles("digits") | .total == 1390000 and .status == "measured"'
done
sed '$s/.*/  1390k cycles total/' playground.log >total.log
read_log total.log
check 'cycles("digits") | [.status, .low, .high] == ["estimated", 1389500, 1390500]'

# Runs of one model are samples, and another model stands apart.
sed 's/,900/,901/;s/1390k.*1390000/1391k (1391024/' playground.log >second.log
sed '/SOFTMAX/d;/|/d;s/^--.*/Perf counters not enabled./;s/digits/other/' playground.log >other.log
cat playground.log other.log second.log >runs.log
read_log runs.log
check 'all_of("command") | map([.name, .count]) == [["digits", 2], ["other", 1]]'
check 'cycles("digits").samples == [1390000, 1391024] and cycles("CONV_2D").samples == [921600, 922624]'
check 'scope("counter 1").count == 10000 and warnings == []'

sed 's/,50$/,4294967295/' playground.log >unfinished.log
read_log unfinished.log
check 'cycles("MAX_POOL_2D").status == "unavailable" and warnings == ["unbalanced-region"]'

# 10 starts that counted 20 cycles, less 3 each, in 32 bits.
sed 's/^    2 .*/    2    |  4295M |    10  |   429M  |   4294967286/' playground.log >underflow.log
read_log underflow.log
check 'cycles("counter 2") | .total == -10 and .raw == 20'
sed '$s/.*/  5000M (   5000000000 )  cycles total/' playground.log >long.log
read_log long.log
check 'warnings == ["counter-wrapped"]'

# Outside CFU Playground, nothing says what a tick is.
read_log tflm.log
check 'all_of("layer") | map(.counters.ticks.total) == [900, 50, 400]'
check '(all_of("command") | length == 1) and .scopes[0].counters.ticks.status == "unavailable"'
read_log tflm.log --tick-cycles 8
check 'cycles("RELU").total == 400'
tail -n 4 tflm.log >tags.log
read_log tags.log
check 'all_of("layer") == [] and (all_of("operator") | map(.counters.ticks.total) == [1300, 50])'

tare diff --format json playground.log second.log >p.json
check '.comparisons | map(.change_percent) | any(near(100 / 900; 0.001)) and any(near(102400 / 1390000; 0.001))'
