#!/usr/bin/env bash
# OpenBLAS's threads, and Open MPI's ranks.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
pkg-config openblas ompi-c || skip "OpenBLAS or Open MPI is not installed"
build() {
  # shellcheck disable=SC2046
  cc -O2 -I"$TARE_SOURCE/include" "$TARE_SOURCE/tests/threads/$1.c" -L"$TARE_BUILD" -ltare \
    -Wl,-rpath,"$TARE_BUILD" $(pkg-config --cflags --libs "$2") -o "$1"
}

# The process's clock lags by up to a tick for each running thread.
build blas openblas
cpu=$(./blas)
check_json profile.json '(scope("all") | (.counters["task-clock"].total | near('"$cpu; $cpu"' / 10 + 2e7))
  and (.threads | length >= 4)) and any(.findings[]; .id == "other-threads" and (.message | test("plain")))'

build ranks ompi-c
mpirun=(mpirun --allow-run-as-root --oversubscribe --mca btl "self,vader" --mca pml ob1 --mca oob_tcp_if_include lo -n 4)
TARE_OUTPUT=rank%r.json "${mpirun[@]}" ./ranks
tare report rank[0-3].json >merged
env -u TARE_OUTPUT tare stat "${mpirun[@]}" ./ranks 2>together
for report in merged together; do
  check_text $report '^ *step +4 +1[0-9]{2} ms +2[5-9][0-9] ms +4[0-9]{2} ms +rank 3$'
done
