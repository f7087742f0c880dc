#!/usr/bin/env bash
# Counts demo.c as it reads, sorts and compresses tare's own source code.
set -euo pipefail
PATH=$(dirname "$TARE"):$TARE_BUILD/programs:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cat "$TARE_SOURCE"/{src,tool}/*/*.c "$TARE_SOURCE"/{src,tool}/*/*/*.c >source.txt

show() {
  echo "\$ $*"
  "$@" 2>&1
}

counts() {
  [[ $(tare stat -x, -e "$1" -- true 2>&1) == [0-9]* ]]
}

if counts instructions:u; then
  show tare stat -e instructions:u,cycles:u -- demo source.txt
  exit
elif counts page-faults:u; then
  show tare stat -e page-faults:u -- demo source.txt
else
  show tare stat -- demo source.txt
fi

printf '\nNo hardware counter opens here, so tare simulates them:\n'
show tare stat --simulate -e instructions:u,branch-misses:u -- demo source.txt
