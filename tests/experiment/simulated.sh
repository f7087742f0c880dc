#!/usr/bin/env bash
# Comparing and gating without a PMU.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind is slow enough without a sanitizer"
command -v valgrind >/dev/null || skip "valgrind is missing"

cat >app.c <<'END'
__attribute__((noinline)) static void steady(void) { for (volatile int i = 0; i < 900000; i++) {} }
__attribute__((noinline)) static void edited(void) { for (volatile int i = 0; i < STEPS; i++) {} }
int main(void) { steady(); edited(); }
END
cc -O1 -DSTEPS=100000 app.c -o old
cc -O1 -DSTEPS=101000 app.c -o new
tare stat --simulate --functions -o old.json ./old 2>/dev/null
tare stat --simulate --functions -o new.json ./new 2>/dev/null

check_status 0 tare diff --fail-above instructions=0% old.json old.json
check_status 1 tare diff --fail-above instructions=0.05% -o diff.json old.json new.json
check_json diff.json '.comparisons[] | select(.counter == "instructions:u" and .details.contribution == null) |
  .verdict == "more" and (.change_percent | near(0.1; 0.01))'
check_json diff.json '.scopes[first(.comparisons[] | select(.details.contribution)).scope - 1].name == "edited"'
check_text out '^  edited .* \+1.0% '
check_text out 'Simulated'
! grep -q steady out || fail "an unchanged function is listed"

jq '.scopes[0].details.icache = "4096,1,32"' new.json >small.json
check_status 1 tare diff --fail-above L1-icache-load-misses=1000% -o diff.json old.json small.json
check_json diff.json 'finding("scope-mismatch") and any(.comparisons[]; .counter == "instructions:u")
  and all(.comparisons[]; .counter != "L1-icache-load-misses:u")'

check_status 0 tare compare --simulate --functions --same 0.05 -o compare.json ./old ./new
check_json compare.json '.scopes[0].count == 1 and all(.comparisons[]; .counter | test("time") | not)'
check_text out '^more: simulated instructions:u \+0.(09.|10)%'
check_text out '^  edited .* \+1.0% '
check_text out 'I1 32768,8,64'
! grep -q L1-icache-loads out || fail "instructions are listed again as fetches"

# Unlike runs of one command are neither merged nor subtracted.
tare stat -e page-faults -o real.json ./new 2>/dev/null
check_status 2 tare report real.json new.json
check_text err 'simulated and measured runs'
check_status 2 tare report new.json small.json
check_text err 'icache 32768,8,64 and 4096,1,32'
check_status 0 tare report --format json new.json new.json
check_json out '.scopes[0].count == 2'
check_status 0 tare diff --format json real.json new.json
check_json out 'any(.findings[]; .id == "scope-mismatch" and (.message | test("measured before and simulated after")))
  and all(.scopes[]; .details.match == null)'

# A few slow calls among thousands of quick ones nearly double a region.
cat >rare.c <<'END'
#include "spin.h"
#include <tare.h>
int main(int argc, char **argv) {
  for (int i = 0; i < 5000; i++) {
    TARE_BEGIN("step");
    SPIN(50);
    if (i % 1000 == 617 && argv[1][0] == 'y')
      SPIN(50000);
    TARE_END("step");
  }
}
END
cc -O1 rare.c -I"$TARE_SOURCE"/{include,tests/simulate} -L"$TARE_BUILD" -ltare "-Wl,-rpath,$TARE_BUILD" -o rare
tare stat --simulate -e instructions -o quick.json ./rare n 2>/dev/null
tare stat --simulate -e instructions -o slow.json ./rare y 2>/dev/null
check_status 1 tare diff --gate-scope step --fail-above instructions=2% -o rare.json quick.json slow.json
check_json rare.json '.comparisons[1] | .verdict == "more" and (.details.contribution | near(500015; 10))'
