#!/usr/bin/env bash
# The Rust and Fortran examples, each of which fills 1 MiB of fresh pages and then works on it 16 times.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
for compiler in rustc gfortran; do
  $compiler --version >/dev/null || skip "$compiler is not installed"
done

examples=$TARE_SOURCE/examples/languages
rustc -O -D warnings "$examples/regions.rs" -L "$TARE_BUILD" -o rust
gfortran -O2 -std=f2008 -Wall -Wextra -Werror "$examples/regions.f90" -L "$TARE_BUILD" -ltare -Wl,-z,now -o fortran
pages=$((1048576 / $(getconf PAGESIZE)))
for program in rust fortran; do
  LD_LIBRARY_PATH=$TARE_BUILD TARE_EVENTS=page-faults:u TARE_OUTPUT=$program.json ./$program >out
  check_json $program.json '[.scopes[].count] == [1, 16] and (scope("fill").counters["page-faults:u"].total | near('$pages'; 4))
    and .scopes[1].counters["page-faults:u"].median == 0'
done
