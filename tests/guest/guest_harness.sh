#!/usr/bin/env bash
# The harness carries files, settings, output and status, and its PMU is exact.
source "$TARE_SOURCE/tests/check.sh"

echo 'in and out' >given
status=0
TARE_GUEST_PARANOID=1 TARE_GUEST_USER_ACCESS=0 "$TARE_SOURCE/tests/guest/run" --add given '
    cat /proc/sys/kernel/perf_event_paranoid /proc/sys/kernel/perf_user_access
    as_nobody sh -c "id -u; tare --version >version"
    echo complaint >&2
    uname -r >release
    mkdir folder && cp given folder/copy
    perf stat -x, -o counts -e instructions:u,cycles:u true
    exit 3' >out 2>err || status=$?
[[ $status != 77 ]] || skip "$(<err)"

[[ $status == 3 ]] || fail "status $status: $(<err)"
[[ $(<out) == $'1\n0\n65534' ]] || fail "output: $(<out)"
check_text err '^complaint$'
cmp given folder/copy
check_text release "^${TARE_GUEST_KERNEL:-6.1}\."
tare --version | cmp - version
[[ $(grep -Eo '^[0-9]+' counts | uniq -c | awk '{print $1}') == 2 ]] || fail "cycles are not instructions: $(<counts)"
