#!/usr/bin/env bash
# Builds network.cc with tare and runs it under QEMU. The serial output goes to stdout, so that it
# can be piped into `tare report -`. That report is also shown, on stderr, unless stdout is a pipe.
set -euo pipefail
TARE_SOURCE=${TARE_SOURCE:-$(cd "$(dirname "$0")/../.." && pwd)}
TARE=${TARE:-tare}
# shellcheck source=examples/firmware/boards/rig.sh
source "$TARE_SOURCE/examples/firmware/boards/rig.sh"

case ${1:-} in
riscv) use_board rv32 ;;
cortex-m) use_board cortex-m4 ;;
*)
  echo "usage: $0 riscv|cortex-m" >&2
  exit 2
  ;;
esac

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
build_library "$folder" -DTARE_BARE_STATISTICS=1
build_firmware "$folder" -O2 -fno-exceptions "$TARE_SOURCE/examples/firmware/network.cc"
run_firmware "$folder" | tee "$folder/serial.log"

if [[ ! -p /dev/stdout ]]; then
  printf '\n$ %s ... | tare report -\n\n' "${emulator[0]}" >&2
  "$TARE" report - <"$folder/serial.log" >&2
fi
