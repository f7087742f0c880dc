#!/usr/bin/env bash
# tare.h suits an old dialect, and libtare suits dlopen().
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

for cc in gcc clang; do
  c89=("$cc" -std=c89 -pedantic-errors -Wall -Wextra -Werror -I"$TARE_SOURCE/include"
    "$TARE_SOURCE/tests/regions/c89.c")
  "${c89[@]}" -DTARE_DISABLE -o disabled
  ./disabled
  "${c89[@]}" -o enabled -L"$TARE_BUILD" -ltare "-Wl,-rpath,$TARE_BUILD"
  ./enabled
  check_json profile.json '[.scopes[] | [.name, .count]] == [["scope", 1], ["literal", 1], ["handle", 3]]'
done

bytes=$(readelf -lW "$TARE_BUILD/libtare.so" | awk '$1 == "TLS" { print $6 }')
((bytes == 8)) || fail "libtare takes $((bytes)) bytes of static TLS"
