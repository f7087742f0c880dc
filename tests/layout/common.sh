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
