#!/usr/bin/env bash
# Damaged logs give what is whole, and name the rest.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
cp "$TARE_SOURCE"/tests/fuzz/seeds/firmware/*.log .

damaged() {
  sed -E "$2" "$1" >damaged.log
  read_log damaged.log
  check "message(\"damaged-log\") | test(\"at lines? $3\\\\.\")"
}

damaged playground.log 's/1,MAX_POOL_2D,50/1,MAX_P\xfe\x02_2D,5#/' 5
check 'all_of("layer") | map(.counters.cycles.total) == [921600, null, 409600, 3072]'
check 'cycles("digits").total == 1390000 and (finding("unattributed") | not)'
damaged playground.log '/MAX_POOL/d' 5
damaged playground.log 's/^1,MAX/91,MAX/' 5
check 'all_of("layer") | map(.counters.cycles.total) == [921600, null, 409600, 3072]'
damaged playground.log 's/SOFTMAX,3/SOFTMAX;3/' 7
damaged playground.log 's/500123/50123/' 11
check 'all_of("region") | map(.name) == ["counter 0"]'
for total in 139000 139x000 '1390000  '; do
  damaged playground.log "\$s/1390000 \\)/$total/" 18
  check 'cycles("digits").status == "unavailable" and cycles("SOFTMAX").total == 3072'
done
damaged tflm.log 's/took 50/took 5x/' 2
check 'all_of("layer") | map(.counters.ticks.total) == [900, null, 400]'

# The last row may have lost digits.
printf %s "$(head -n 6 playground.log)" | head -c -1 >cut.log
damaged cut.log '' 6
check 'all_of("layer") | map(.counters.cycles.total) == [921600, 51200]'

# Whole runs around a damaged one stay one command.
cat playground.log <(sed '/MAX_POOL/d' playground.log) playground.log >runs.log
damaged runs.log '' 23
check 'all_of("command") | map(.count) == [3]'
check 'all_of("layer") | map(.count) == [3, 2, 3, 3]'
tare report damaged.log >text
check_text text '^  1 MAX_POOL_2D has only 2 of the 3 runs'
! grep -q 'in no layer' text || fail "the lost layer's time went to the runtime: $(cat text)"

# Whichever checksummed line is changed or lost, it is named and no number comes out wrong.
numbers='[.scopes[] | select(.counters.cycles.total) | [.kind, .name, .counters.cycles.total]]'
read_log lines.log
whole=$(jq -c "$numbers" p.json)
for ((line = 1; line <= $(wc -l <lines.log); line++)); do
  damaged lines.log "${line}s/ ([^ ]+ \\*)/ 1\\1/" "$line"
  check "$numbers | . - $whole == [] and length >= ($whole | length) - 2"
  damaged lines.log "${line}d" "($line|$((line - 1)))"
  check "$numbers - $whole == []"
done
tr -d '\n' <lines.log >joined.log
read_log joined.log
check "$numbers == $whole and warnings == []"

head -c 30 lines.log >nothing.log
check_status 2 tare report nothing.log
check_text err 'no count is whole.*line 1'
echo '@tare2 1 0 run *9615d7fd' >newer.log
check_status 2 tare report newer.log
check_text err 'need a newer tare'
