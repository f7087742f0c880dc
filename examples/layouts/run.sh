#!/usr/bin/env bash
# Compares two builds over many layouts, on a model of a small core's instruction cache.
# Arguments go to tare compare. Needs lld and valgrind.
set -euo pipefail
LAYOUT_EXAMPLE=$(cd "$(dirname "$0")" && pwd)
export LAYOUT_EXAMPLE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# shellcheck disable=SC2016 # the build's own shell expands it
"${TARE:-tare}" compare --simulate --icache 4096,1,32 -e instructions,L1-icache-load-misses \
  --layouts 8 --build '"$LAYOUT_EXAMPLE/build.sh" {seed}' "$@" './old-{seed}' './new-{seed}'
