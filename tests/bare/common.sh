# shellcheck shell=bash
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
# shellcheck source=examples/firmware/boards/rig.sh
source "$TARE_SOURCE/examples/firmware/boards/rig.sh"
programs=$TARE_SOURCE/tests/bare/programs

# read_log FILE OPTIONS...: leaves its profile in p.json.
read_log() {
  tare report --format json "${@:2}" "$1" >p.json || fail "tare report $1"
}

# measure LIBRARY PROGRAM FLAGS...: builds and runs it, leaving serial.log and p.json.
measure() {
  build_firmware "$1" "${@:3}" "$programs/$2"
  run_firmware "$1" >serial.log || fail "$2 failed: $(head -c 2000 serial.log)"
  read_log serial.log
}

check() {
  check_json p.json 'def all_of($kind): [.scopes[] | select(.kind == $kind)];
    def cycles($name): scope($name).counters.cycles;
    def message($id): [.findings[] | select(.id == $id) | .message] | join(" ");
    def warnings: [.findings[] | select(.severity == "warning") | .id] | unique;'"$1"
}

# measure_on_model LIBRARY PROGRAM FLAGS...: as measure, on the core model with the options in $model.
measure_on_model() {
  build_firmware "$1" "${@:3}" "$programs/$2"
  # shellcheck disable=SC2086
  run_on_model "$1" ${model:-} >serial.log || fail "$2 failed: $(head -c 2000 serial.log)"
  read_log serial.log
}

# place OFFSET: names a linker script that puts cached.c's loops and word at that offset in the caches.
place() {
  echo "SECTIONS { .placed_code 0x80200000 + $1 : { *(.placed_code) }
    .placed_data 0x80280000 + $1 : { *(.placed_data) } }" >place.ld
  echo -Tplace.ld
}

# run_on_model FOLDER OPTIONS...: runs it on the core model, leaving the true counts in truth.json.
run_on_model() {
  timeout 120 "$TARE_BUILD/programs/rv32_core" "${@:2}" "$1/firmware.elf" 2>truth.json
}
