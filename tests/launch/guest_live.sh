#!/usr/bin/env bash
# The regions of a running program, on an exact PMU.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  mkfifo /tmp/requests /tmp/replies
  exec 8<>/tmp/requests 9<>/tmp/replies
  watch() {
    TARE_EVENTS=$2 stat_server <&8 >&9 &
    read -r _ <&9
    echo spin 3000 >&8; read -r _ <&9
    tare stat -e page-faults -I 5 -p $! -o $1.json sh -c "echo spin 20000 >&8; read -r _ <&9" 2>$1.txt
    as_nobody tare stat -p $! true 2>nobody.txt
    kill $!
  }
  watch exact instructions:u,cycles:u
  watch turns $(printf "armv8_pmuv3/inst_retired,name=i%d/u," 1 2 3 4 5 6 7 8)page-faults
'
spins='[.scopes[] | select(.name == "spin")]'
check_json exact.json "$spins"' | length > 3 and .[0].count == 20000 and ([.[1:][].count] | add) == 20000 and
  all(.counters["instructions:u", "cycles:u"] | .status == "measured" and (.median, .mean | near(2001; 4)))'
check_json turns.json 'scope("spin") | .count == 20000 and all(.counters["i1", "i8"];
  .status == "estimated" and (.mean | near(2001; 4)))'
! grep spin nobody.txt || fail "another user read the regions"
