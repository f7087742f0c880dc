# shellcheck shell=bash
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
cache=(--icache "4096,1,32")

# build OUTPUT GAP COMPILER [FLAGS...]
build() {
  "${@:3}" -O1 -fno-toplevel-reorder -DGAP="$2" -o "$1" "$TARE_SOURCE/tests/layout/kernels.c"
}

# layout FILE ARGUMENTS...
layout() {
  check_status 0 tare layout "${cache[@]}" -o "$@"
}

# for_each_target FUNCTION: calls it with each compiler and its flags.
for_each_target() {
  local bare="-nostdlib -Wl,-e,main" missing='' compiler
  while read -r -a compiler; do
    if ! command -v "${compiler[0]}" >/dev/null; then
      missing+=" ${compiler[0]}"
      continue
    fi
    echo "${compiler[*]}"
    "$1" "${compiler[@]}"
  done <<END
x86_64-linux-gnu-gcc
x86_64-linux-gnu-gcc -fno-pie -no-pie
x86_64-linux-gnu-gcc -m32 -fno-pie -static $bare
aarch64-linux-gnu-gcc
riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -mno-relax $bare
riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 $bare
riscv64-unknown-elf-gcc -march=rv64imac -mabi=lp64 $bare
arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb $bare
arm-none-eabi-gcc -mcpu=cortex-a7 -marm $bare
END
  [[ -z $missing ]] || skip "not installed:$missing"
}
