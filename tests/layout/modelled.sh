#!/bin/bash
# Warnings against the core model's cycles, over seeded layouts of three programs. A conflict is real
# if it adds 5% to the cycles of a cache that holds everything. LAYOUTS and SEED give a longer run.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"
tools=riscv64-unknown-elf-
command -v ${tools}gcc >/dev/null || skip "needs gcc-riscv64-unknown-elf"
seed=${SEED:-1}

# draw LIMIT: leaves a number below it in $drawn.
draw() {
  seed=$(((seed * 1103515245 + 12345) % 2147483648))
  drawn=$((seed / 256 % $1))
}

# link OUTPUT: the functions in random order, with random gaps for the rest of a firmware's code.
link() {
  local left=("${sections[@]}") script=
  while ((${#left[@]})); do
    draw ${#left[@]}
    script+=" *(${left[drawn]})"
    left=("${left[@]:0:drawn}" "${left[@]:drawn+1}")
    draw 512
    script+=" . += $((4 * drawn));"
  done
  echo "SECTIONS { .text 0x80000000 : { $script } .data 0x80100000 : { *(.*data* .*bss*) } }" >layout.ld
  ${tools}ld -m elf32lriscv -e _start -T layout.ld -o "$1" program.o
}

# cycles FILE OPTIONS...: leaves them in $cycles.
cycles() {
  rv32_core "${@:2}" "$1" 2>truth.json
  [[ $(<truth.json) =~ [0-9]+ ]]
  cycles=${BASH_REMATCH[0]}
}

declare -A found=() false_warnings=()
real=0 clean=0

# judge WAY ARGUMENTS...
judge() {
  local status=0
  tare layout "${cache[@]}" --strict "${@:2}" >out || status=$?
  ((status < 2)) || fail "tare layout ${*:2}"
  found[$1]=$((${found[$1]:-0} + (status && is_real)))
  false_warnings[$1]=$((${false_warnings[$1]:-0} + (status && !is_real)))
  ((status == is_real)) || echo "$workload, $1: status $status at +$((100 * cycles / ideal - 100))%"
}

for workload in stream phases network; do
  ${tools}gcc -march=rv32im -mabi=ilp32 -O2 -ffreestanding -ffunction-sections -Wall -Wextra -Werror \
    -DWORKLOAD=$workload -c -o program.o "$TARE_SOURCE/tests/layout/workloads.c"
  mapfile -t sections < <(${tools}objdump -h program.o | grep -o '\.text\.[a-z_.]*')
  link first.elf
  cycles first.elf --icache 65536
  ideal=$cycles
  names=$(jq -r '.functions | keys | join(",")' truth.json)
  jq '{tare: 1, scopes: ([{id: 1, kind: "command", name: "run", count: 1}] + (.functions | to_entries
    | [keys[] as $i | .[$i] | {id: ($i + 2), parent: 1, kind: "function", name: .key, count: 1, counters:
      {instructions: {event: "instructions", status: "measured", total: .value.instructions}}}]))}' \
    truth.json >hot.json
  for ((i = 0; i < ${LAYOUTS:-40}; i++)); do
    link next.elf
    cycles next.elf
    is_real=$((100 * cycles >= 105 * ideal))
    real=$((real + is_real)) clean=$((clean + !is_real))
    judge profile --hot hot.json next.elf
    judge names --hot "$names" next.elf
    judge builds first.elf next.elf
    ! grep -q code-changed out || fail "code only moved: $(cat out)"
  done
done

((real >= 20 && clean >= 20)) || fail "too few of a kind: $real real, $clean clean"
for way in profile names builds; do
  echo "$way: found ${found[$way]} of $real real; warned of ${false_warnings[$way]} of $clean clean"
done
for way in profile names builds; do
  ((20 * found[$way] >= 18 * real && 20 * false_warnings[$way] <= clean)) || fail "by $way"
done
