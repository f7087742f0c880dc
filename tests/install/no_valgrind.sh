#!/usr/bin/env bash
# Without Valgrind's development files only the engine is left out, and nothing else includes them.
source "$TARE_SOURCE/tests/check.sh"

mkdir too_old
printf 'Name: Valgrind\nDescription:\nVersion: 3.0\n' >too_old/valgrind.pc
check_status 0 env PKG_CONFIG_PATH="$PWD/too_old:${PKG_CONFIG_PATH:-}" \
    cmake -S "$TARE_SOURCE" -B build -G 'Unix Makefiles'
check_text out "Without Valgrind's development files"
check_status 0 cmake --build build --target help
check_text out ' tare_command$'
! grep tare_engine out || fail "the engine is still built"
! grep -rE 'include <(valgrind|callgrind|pub_tool)' "$TARE_SOURCE"/{include,src,tool} ||
    fail "only the engine may need Valgrind's headers"
