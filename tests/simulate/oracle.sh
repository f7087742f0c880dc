#!/bin/bash
# Every event of a real program against Cachegrind's, with small caches so that misses are many.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
cat >sorter.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char words[6000][24];
int main(void) {
  for (int i = 0; i < 6000; i++)
    snprintf(words[i], sizeof *words, "%g", rand() / 7.0);
  qsort(words, 6000, sizeof *words, (int (*)(const void *, const void *))strcmp);
}
END
gcc -O2 -static sorter.c -o sorter
simulate ours.json --icache 4K,2,64 --dcache 8K,4,64 --llcache 64K,8,64 -- ./sorter
check_status 0 valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes --vex-guest-chase=no \
  --vex-iropt-unroll-thresh=0 --I1=4096,2,64 --D1=8192,4,64 --LL=65536,8,64 \
  --cachegrind-out-file=theirs ./sorter
read -r _ ir i1 il dr d1r dlr dw d1w dlw bc bcm bi bim < <(grep '^summary:' theirs)

# The two start with other environments, which cost some instructions and move the stack.
# agrees EVENTS COUNT PERCENT
agrees() {
  check_json ours.json ".scopes[0].counters | $1 | near($2; $2 * $3 / 100)"
}
of() { echo ".[\"$1:u\"].total"; }
agrees "$(of instructions)" "$ir" 0.02
agrees "$(of branches)" $((bc + bi)) 0.02
agrees "$(of branch-misses)" $((bcm + bim)) 0.2
agrees "$(of L1-dcache-loads) + $(of L1-dcache-stores)" $((dr + dw)) 0.02
agrees "$(of L1-icache-load-misses)" "$i1" 0.1
agrees "$(of L1-dcache-load-misses) + $(of L1-dcache-store-misses)" $((d1r + d1w)) 3
agrees "$(of cache-misses)" $((il + dlr + dlw)) 3
