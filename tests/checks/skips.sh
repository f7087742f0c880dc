#!/usr/bin/env bash
# With TARE_EXPECTED_SKIPS, as in CI, a skip that is not listed fails.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

mkdir area
cat >area/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(skips NONE)
enable_testing()
add_executable(tare_command IMPORTED)
set_target_properties(tare_command PROPERTIES IMPORTED_LOCATION /bin/false)
include($ENV{TARE_SOURCE}/cmake/testing.cmake)
tare_register_test(passes true)
foreach(kind listed unlisted sanitized)
  tare_register_test(${kind} sh -c "exit 77")
  tare_register_test(${kind}_case echo "[  SKIPPED ] a_case")
endforeach()
END
printf '%s\n' '# area/unlisted any' 'area/listed any why' 'area/listed_case any why' \
  'area/sanitized address why' 'area/sanitized_case address why' >expected

# failures SETTINGS...
failures() {
  cmake -S area -B build "$@" >/dev/null
  (cd build && ctest) >log 2>&1 || true
  sed -n 's|.* - area/\(.*\) (Failed)$|\1|p' log | xargs
}

[[ $(failures) == '' ]] || fail "a skip fails outside CI"
[[ $(failures "-DTARE_EXPECTED_SKIPS=$PWD/expected") == 'unlisted unlisted_case sanitized sanitized_case' ]] ||
  fail "failed: $(failures)"
[[ $(failures -DTARE_SANITIZE=address) == 'unlisted unlisted_case' ]] || fail "failed: $(failures)"
