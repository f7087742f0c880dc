#!/usr/bin/env bash
# The Julia package's own tests, and the regions that they leave.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
PATH=$PATH:${XDG_CACHE_HOME:-$HOME/.cache}/tare/julia/bin
command -v julia >/dev/null || skip "julia is not installed"
need_counting user

cp -R "$TARE_SOURCE/bindings/julia" package
export TARE_LIBRARY=$TARE_BUILD/libtare.so.0 TARE_EVENTS=page-faults:u TARE_OUTPUT=regions.json JULIA_DEPOT_PATH=$PWD/depot:
check_status 0 julia --startup-file=no --compiled-modules=existing --project=package --threads=2 package/test/runtests.jl
check_json regions.json '([.scopes[] | [.name, .count]] | sort == [["empty", 1000], ["throws", 1], ["touch", 5], ["wander", 20]])
  and scope("touch").counters["page-faults:u"].median == 100 and (finding("unbalanced-region") | not)'
