#!/bin/bash
# The same conflict on each CPU, found from the calls alone, with addresses as nm gives them.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"

bare="-nostdlib -Wl,-e,main"
missing=
while read -r -a compiler; do
  if ! command -v "${compiler[0]}" >/dev/null; then
    missing+=" ${compiler[0]}"
    continue
  fi
  echo "${compiler[*]}"
  build good 32 "${compiler[@]}"
  build bad 3080 "${compiler[@]}"
  layout both.json good bad
  check_json both.json '.findings | map(.id) == ["code-changed", "cache-conflict"] and
    (.[0].message | test("^The code of unused ")) and (.[1] |
    .severity == "warning" and (.message | test("filter") and test("rescale") and test("appeared")))'
  check_json both.json '.findings[1].scope == scope("bad").id
    and scope("good").counters["conflicting-sets"].total == 0
    and (scope("bad").counters["conflicting-sets"].total | near(32; 1))'
  check_json both.json '[.scopes[] | select(.details.change and (.name | IN("filter", "unused", "rescale")))
    | [.name, (.details | .change, .grown_by, .moved_by)]]
    == [["unused", "resized", 3048, 0], ["rescale", "moved", 0, 3048]]'
  address=$((0x$("$("${compiler[0]}" -print-prog-name=nm)" bad | awk '$3 == "rescale" { print $1 }')))
  check_json both.json "last(.scopes[] | select(.name == \"rescale\"))
    | .details | .address == $address and .first_set == $((address / 32 % 128))"
done <<END
x86_64-linux-gnu-gcc
x86_64-linux-gnu-gcc -m32 -fno-pie -static $bare
aarch64-linux-gnu-gcc
riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -mno-relax $bare
riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 $bare
riscv64-unknown-elf-gcc -march=rv64imac -mabi=lp64 $bare
arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb $bare
arm-none-eabi-gcc -mcpu=cortex-a7 -marm $bare
END
[[ -z $missing ]] || skip "not installed:$missing"
