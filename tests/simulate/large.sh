#!/bin/bash
# Large programs run, or get an error with the cause and the cure.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
build large large.c

(
  ulimit -s 65536
  simulate stack.json --functions -e instructions -- ./large stack
)
check_json stack.json 'any(.scopes[0].graph.functions[]; .name == "descend" and .calls == 40960)'

# An instruction that faults and is run again counts once, as it does on a PMU.
simulate fault.json --functions -e instructions -- ./large fault
check_json fault.json 'scope("touch").counters["instructions:u"].total | . == 2 * 407 or . == 2 * 408'

# So it does in code that is made at run time, which goes on with its registers as they were.
[[ $(uname -m) != x86_64 ]] || simulate made.json -e instructions -- ./large made

build bss large.c -DBSS=1500000000 -no-pie
simulate bss.json -e instructions -- ./bss
if [[ $(uname -m) == x86_64 ]]; then
  build bss large.c -DBSS=3000000000 -no-pie -mcmodel=medium
  check_status 125 tare stat --simulate -- ./bss
  check_text err 'static data.* malloc'
fi

simulate map.json -e instructions -- ./large map 3000
check_status 125 tare stat --simulate -e instructions -- ./large map 40000
check_text err 'more memory mappings.* fewer and larger'
check_no_litter
