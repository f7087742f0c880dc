#!/bin/bash
# Bad input names its cause, and temporary files never stay.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
build work work.c

# refused STATUS PATTERN ARGUMENTS...
refused() {
  check_status "$1" tare stat "${@:3}"
  check_text err "$2"
  check_no_litter
}
refused 125 '--functions needs --simulate' --functions -- ./work
refused 125 '--icache needs --simulate' --icache 4096,1,32 -- ./work
refused 125 'user code only' --simulate --all-kernel -- ./work
refused 125 'does not model cycles' --simulate -e cycles -- ./work
refused 125 'user code only' --simulate -e instructions:k -- ./work
refused 125 '--dcache 5000,1,32: .*power of two' --simulate --dcache 5000,1,32 -- ./work
refused 127 'not found' --simulate -- ./absent
touch inert
refused 126 'not an executable' --simulate -- ./inert
mkdir -p bare/bin
cp "$TARE_BUILD/bin/tare" bare/bin
check_status 125 bare/bin/tare stat --simulate -- ./work
check_text err 'apt install valgrind'
check_status 125 env TMPDIR="$PWD/absent" tare stat --simulate -- ./work
check_text err 'temporary folder'

if [[ $(uname -m) == x86_64 ]]; then
  refused 125 'instruction that Valgrind does not know' --simulate -- ./work avx512
  cp work foreign
  printf '\xb7' | dd of=foreign bs=1 seek=18 conv=notrunc status=none # now it claims to be arm64
  refused 126 "this machine's CPU" --simulate -- ./foreign
fi

# until_true COMMAND...
until_true() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.1
  done
  fail "gave up waiting for: $*"
}
is_empty() { [[ -z $(ls -A "$TMPDIR") ]]; }
mkfifo never
for signal in TERM KILL; do
  rm -f started
  tare stat --simulate -- sh -c ': >started; read -r line <never' 2>err &
  until_true test -e started
  is_empty && fail "the run has no temporary folder in TMPDIR"
  kill -$signal $!
  wait $! && fail "tare ignored SIG$signal"
  until_true is_empty
done
