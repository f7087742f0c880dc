#!/usr/bin/env bash
# Exit statuses, bad options, and what the command inherits.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

check_status 0 tare stat --help
check_text out '^Examples:'
check_status 0 tare stat echo -n hello
[[ $(<out) == hello ]] || fail "the command's output changed: $(<out)"
check_status 7 tare stat -o failed.json -- sh -c 'exit 7'
check_json failed.json '.scopes[0].counters["wall-time"].status == "measured" and
  .scopes[0].details.exit_status == 7'
check_status 7 tare stat -r 3 -o failed.json -- sh -c 'test -e once || { touch once; exit 7; }'
check_json failed.json '.scopes[0].count == 3'
check_text err '1 of 3 runs failed'
# shellcheck disable=SC2016
check_status 143 tare stat -- sh -c 'kill $$'

check_status 127 tare stat -- no-such-command
check_text err "cannot run 'no-such-command': command not found"
check_status 127 tare stat -- ''
echo 'echo "plain $''1"' >plain
check_status 126 tare stat -- ./plain
check_status 126 env PATH="$PWD:$PATH" tare stat -- plain
check_status 126 tare stat -- /
chmod +x plain
check_status 0 tare stat -- ./plain text
check_text out '^plain text$'
printf '#!/no/such/shell\n' >plain
check_status 127 tare stat -- ./plain
check_text err 'interpreter'
printf '\177ELF\0\0\0' >plain
check_status 126 tare stat -- ./plain
check_text err 'Exec format error'

refused() {
  check_status 125 tare stat "${@:2}" -- touch ran
  check_text err "$1"
  [[ ! -e ran ]] || fail "the command ran despite: ${*:2}"
}
refused 'cycles' -e cylces
refused '-r takes a whole number' -r 0
refused '-I takes a whole number' -I 1s
refused 'unknown option --frobnicate' --frobnicate
refused 'unknown option -Z' -Z
refused 'exclude each other' --all-user --all-kernel
refused 'one of -p' -p 1 -a
refused '-I follows one real run' -I 10 -r 2
refused 'cannot pin to CPU 1000' --pin 1000
refused 'no/such/folder' -o no/such/folder/run.json
refused 'needs --simulate' --functions
refused 'no-such-metric' -M no-such-metric
check_status 125 tare stat
check_text err 'needs a command'
check_status 125 tare stat -e
check_text err '-e needs a value'
check_status 125 tare stat -x, -o /dev/full true

# A warning fails only under --strict, and never hides the command's own status.
check_status 0 tare stat --strict -e wall-time true
check_status 0 tare stat -e wall-time stat_work unbalanced
check_status 124 tare stat --strict -e wall-time stat_work unbalanced
check_status 3 tare stat --strict -e wall-time sh -c 'stat_work unbalanced; exit 3'

cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]\([0-9]*\)$/\1/p' /proc/self/status)
check_status 0 tare stat --pin "$cpu" grep Cpus_allowed_list /proc/self/status
check_text out "[[:space:]]$cpu\$"

# Signals are blocked and ignored as without tare, and one descriptor is added, for regions.
grep '^Sig[BI]' /proc/self/status >signals
check_status 0 tare stat grep '^Sig[BI]' /proc/self/status
cmp signals out || fail "the command's signals differ: $(cat signals out)"
check_status 0 ls /proc/self/fd
descriptors=$(wc -l <out)
check_status 0 tare stat ls /proc/self/fd
[[ $(wc -l <out) == $((descriptors + 1)) ]] || fail "descriptors leaked: $(<out)"
check_status 5 env --ignore-signal=CHLD tare stat sh -c 'exit 5'
tare stat -o closed.json true <&- >&- 2>/dev/null
check_json closed.json '.scopes[0].counters["wall-time"].status == "measured"'

echo line >input
check_status 0 tare stat -r 3 cat <input
[[ $(wc -l <out) == 3 ]] || fail "not every run read the file on stdin"
check_status 0 tare stat --format json true
check_json err '.tare == 1'
