# shellcheck shell=bash
# Building firmware with tare and running it under QEMU. Needs TARE_SOURCE.

# use_board rv32|rv64|cortex-m4|cortex-m0: fails if its compiler or emulator is not installed.
use_board() {
  local origins
  case $1 in
  rv32 | rv64)
    board=riscv tools=riscv64-unknown-elf- origins=(0x80000000 0x80100000)
    cpu_flags=(-march=rv32imac -mabi=ilp32)
    [[ $1 == rv64 ]] && cpu_flags=(-march=rv64imac -mabi=lp64 -mcmodel=medany)
    emulator=("qemu-system-riscv${1#rv}" -M virt -bios none -serial stdio)
    ;;
  cortex-m*)
    board=cortex-m tools=arm-none-eabi- origins=(0 0x20000000)
    cpu_flags=("-mcpu=$1" -mthumb)
    emulator=(qemu-system-arm -M mps2-an386 -serial null -chardev "stdio,id=host"
      -semihosting-config "enable=on,chardev=host")
    ;;
  esac
  board_folder=$TARE_SOURCE/examples/firmware/boards
  link_flags=(-nostdlib "-Wl,--defsym=code_origin=${origins[0]},--defsym=memory_origin=${origins[1]}"
    "-Wl,--gc-sections" -T "$board_folder/sections.ld")
  hash "${tools}gcc" "${emulator[0]}"
}

compile() {
  "${tools}gcc" "${cpu_flags[@]}" -ffreestanding -ffunction-sections -fdata-sections \
    -Wall -Wextra -Wshadow -Wundef -Werror -I"$TARE_SOURCE/include" -I"$board_folder" "$@"
}

# build_library FOLDER FLAGS...: leaves tare as FOLDER/libtare.a, and the board's code beside it.
build_library() (
  mkdir -p "$1/board" && cd "$1" && shift
  compile -Os "$@" -c "$TARE_SOURCE"/src/bare/*.c && "${tools}gcc-ar" rcs libtare.a ./*.o &&
    cd board && compile -Os -c "$board_folder/$board.c" "$board_folder/run.c"
)

# build_firmware FOLDER SOURCES_AND_FLAGS...: links FOLDER/firmware.elf with that folder's library.
build_firmware() {
  local folder=$1
  shift
  compile -Os "$@" "$folder"/board/*.o "$folder/libtare.a" "${link_flags[@]}" -lgcc \
    -o "$folder/firmware.elf"
}

# run_firmware FOLDER QEMU_OPTIONS...: an instruction takes 2^ICOUNT_SHIFT cycles, by default 1.
run_firmware() {
  timeout 120 "${emulator[@]}" -display none -monitor none \
    -icount "shift=${ICOUNT_SHIFT:-0},sleep=off" -kernel "$1/firmware.elf" "${@:2}" </dev/null
}
