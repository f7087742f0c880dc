#!/bin/bash
# On each CPU, code that only moved is not taken for changed, and the least edit is.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"

check_target() {
  local flags=(-O2 -fno-toplevel-reorder "$TARE_SOURCE/tests/layout/edits.c")
  "$@" "${flags[@]}" -o base
  "$@" "${flags[@]}" -DPAD=70016 -o moved
  "$@" "${flags[@]}" -DPAD=5008 -DEDIT=1 -o edited
  layout moved.json base moved
  check_json moved.json '.findings == [] and last(.scopes[] | select(.name == "choose")).details.change == "moved"'
  layout edited.json base edited
  check_json edited.json 'finding("code-changed") and
    [.scopes[] | select(.details.change | IN("changed", "resized")).name] == ["constant", "field", "callee"]'
}
for_each_target check_target

# On RISC-V, adding a low part of 0 is the same instruction as a copy.
# build_with_table OUTPUT ADDRESS OFFSET
build_with_table() {
  riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -mno-relax -nostdlib -Wl,-e,main,-Tdata="$2" \
    -x assembler - -o "$1" <<END
.globl main
.type main, @function
main: lui a0, %hi(table); addi a0, a0, %lo(table); lw a0, $3(a0); ret
.size main, . - main
.data
table: .fill 16
END
}
build_with_table round 0x40000 4
build_with_table moved 0x40080 4
build_with_table edited 0x40080 8
layout moved.json round moved
check_json moved.json '.findings == []'
layout edited.json round edited
check_json edited.json 'finding("code-changed")'
