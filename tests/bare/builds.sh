#!/usr/bin/env bash
# The installed files in other people's builds.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
{ use_board cortex-m0 && use_board rv32; } || skip "needs both cross compilers and QEMU"

# A cross project with no pkg-config, threads or libc.
cmake --install "$TARE_BUILD" --prefix prefix --component firmware >/dev/null
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(firmware C)
add_subdirectory(prefix/share/tare/firmware/src/bare tare)
target_compile_definitions(tare_bare PRIVATE TARE_BARE_COUNTERS=1)
add_executable(firmware.elf $programs/loops.c $board_folder/riscv.c $board_folder/run.c)
target_include_directories(firmware.elf PRIVATE $board_folder)
target_link_libraries(firmware.elf PRIVATE tare::perf gcc)
END
CFLAGS="${cpu_flags[*]} -ffreestanding -O2 -flto" LDFLAGS="${link_flags[*]}" cmake -S . -B cross \
  -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER="${tools}gcc" -DCMAKE_AR="$(command -v "${tools}gcc-ar")" \
  -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY >/dev/null
cmake --build cross >/dev/null
run_firmware cross >serial.log
read_log serial.log
check 'cycles("outer").total == 21002 and (scope("outer").counters | length == 1)'

# Switched off, nothing needs linking.
compile -O0 -DTARE_DISABLE -c "$programs/loops.c" -o off.o
[[ $("${tools}nm" -u off.o) != *tare* ]] || fail "TARE_DISABLE left calls"

# Nothing is needed but the compiler's integer helpers, and putchar for compat/perf.h. TFLM's clock is weak.
needs_no_library() {
  "$1gcc" "${@:2}" -ffreestanding -DTARE_BARE_STATISTICS=1 -Wall -Wextra -Werror -nostdlib -r \
    -Iprefix/share/tare/firmware/include prefix/share/tare/firmware/src/bare/*.c "$programs/loops.c" \
    -I"$board_folder" -o all.o
  "$1nm" -uj all.o >needed
  ! grep -Ev '^(putchar|board_put|_ZN6tflite19GetCurrentTimeTicksEv|__(mul|u?div|u?mod|ashl|lshr|ashr|clz)[sd]i[23]|__aeabi_(lmul|llsl|llsr|lasr|u?idiv(mod)?))$' needed ||
    fail "$* needs the above"
}
needs_no_library riscv64-unknown-elf- -march=rv32e -mabi=ilp32e -Os
needs_no_library riscv64-unknown-elf- -march=rv64imafdc -mabi=lp64d -O3
needs_no_library arm-none-eabi- -mcpu=cortex-m0 -O0
needs_no_library arm-none-eabi- -mcpu=cortex-m23 -Og
needs_no_library arm-none-eabi- -mcpu=cortex-m7 -mfloat-abi=hard -O2
