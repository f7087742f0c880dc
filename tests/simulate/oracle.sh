#!/bin/bash
# Every event against Cachegrind's: equal where the addresses are, and near on a program with libc.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"

# run_both PROGRAM ICACHE DCACHE LLCACHE
run_both() {
  simulate ours.json --icache "$2" --dcache "$3" --llcache "$4" -- "$1"
  check_status 0 valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes --vex-guest-chase=no \
    --vex-iropt-unroll-thresh=0 --I1="$2" --D1="$3" --LL="$4" --cachegrind-out-file=theirs "$1"
  read -r _ ir i1 il dr d1r dlr dw d1w dlw bc bcm bi bim < <(grep '^summary:' theirs)
}

# agrees EVENTS COUNT PERCENT
agrees() {
  check_json ours.json ".scopes[0].counters | $1 | near($2; $2 * $3 / 100)"
}
of() { echo ".[\"$1:u\"].total"; }

# all_agree PERCENT_OF_COUNTS PERCENT_OF_CODE_MISSES PERCENT_OF_DATA_MISSES
all_agree() {
  agrees "$(of instructions)" "$ir" "$1"
  agrees "$(of branches)" $((bc + bi)) "$1"
  agrees "$(of L1-dcache-loads) + $(of L1-dcache-stores)" $((dr + dw)) "$1"
  agrees "$(of branch-misses)" $((bcm + bim)) "$2"
  agrees "$(of L1-icache-load-misses)" "$i1" "$2"
  agrees "$(of L1-dcache-load-misses) + $(of L1-dcache-store-misses)" $((d1r + d1w)) "$3"
  agrees "$(of cache-misses)" $((il + dlr + dlw)) "$3"
}

flags=(-static -nostdlib -fno-stack-protector)
! grep -qw avx2 /proc/cpuinfo || flags+=(-mavx2)
build bare bare.c "${flags[@]}"
run_both ./bare 4096,1,32 1048576,1,32 196608,3,128
all_agree 0 0 0
run_both ./bare 32768,8,64 32768,8,64 524288,16,64
all_agree 0 0 0

# An event is the same alone, or with the work of --functions beside it.
for event in instructions branches branch-misses L1-dcache-{loads,store-misses} L1-icache-load-misses; do
  simulate alone.json --functions -e "$event" -- ./bare
  check_json alone.json ".scopes[0].counters | $(of "$event") == $(jq ".scopes[0].counters | $(of "$event")" ours.json)"
done

cat >sorter.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
static char words[6000][24], stack[1 << 16];
static void sort(void) {
  for (int i = 0; i < 6000; i++)
    snprintf(words[i], sizeof *words, "%g", rand() / 7.0);
  qsort(words, 6000, sizeof *words, (int (*)(const void *, const void *))strcmp);
}
int main(void) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&context, sort, 0);
  return setcontext(&context);
}
END
gcc -O2 -static sorter.c -o sorter
# The two start with other environments, which cost some instructions and move the main stack.
run_both ./sorter 4096,2,64 8192,4,64 65536,8,64
all_agree 0.02 0.2 1
