#!/bin/bash
# The CI recipe of docs/simulation.md: 0.1% more instructions fail the gate, and diff says where.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"

cat >app.c <<'END'
#include "spin.h"
__attribute__((noinline)) void steady(void) { SPIN(5000); }
__attribute__((noinline)) void edited(void) { SPIN(10); EXTRA; }
int main(void) { for (int i = 0; i < 1000; i++) { steady(); edited(); } }
END
measure() {
  gcc -O1 -I"$TARE_SOURCE/tests/simulate" -DEXTRA="$2" app.c -o app
  simulate "$1" --functions -- ./app
}
measure before.json ''
measure again.json ''
measure after.json 'SPIN(5)'

check_status 0 tare diff --fail-above instructions=0.05% before.json again.json
check_status 1 tare diff --fail-above instructions=0.05% before.json after.json
check_text out '^ *\+11.0k main > edited$'
check_status 0 tare diff --fail-above instructions=0.12% before.json after.json
