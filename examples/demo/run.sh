#!/usr/bin/env bash
# Counts demo.c as it reads, sorts and compresses tare's own source code.
set -euo pipefail
PATH=$(dirname "$TARE"):$TARE_BUILD/programs:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cat "$TARE_SOURCE"/src/*/*.c "$TARE_SOURCE"/src/*/*/*.c >source.txt

show() {
  echo "\$ $*"
  "$@" 2>&1
}

show tare stat -- demo source.txt

if tare stat -x, -e instructions -- true 2>&1 | grep '^<not ' >/dev/null; then
  echo
  show tare stat --simulate -e instructions,branch-misses,L1-dcache-load-misses -- demo source.txt
fi
