#!/usr/bin/env bash
# Ten events over a process with 32 idle threads: each count is within 1%, or is withheld.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

events=$(printf 'armv8_pmuv3/inst_retired,name=i%d/u,' {1..10})
"$TARE_SOURCE/tests/guest/run" "ulimit -n 4096; bindings_idle_threads ${events%,} 5000000 12000000 15000000 25000000 100000000" >counts
[[ $(wc -l <counts) == 50 ]] || fail "$(<counts)"
awk '$2 != "withheld" && ($2 < 0.99 * $1 || $2 > 1.01 * $1)' counts >wrong
[[ ! -s wrong ]] || fail "$(<wrong)"
[[ $(grep -c '^200000000 [0-9]' counts) == 10 ]] || fail "a long loop was withheld: $(<counts)"
