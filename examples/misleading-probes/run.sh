#!/usr/bin/env bash
# A program's own readings disagree with a tool outside it: each reading holds the cost of a system
# call, ratios were averaged, and much of the run lies outside every probe.
set -euo pipefail
tare=${TARE:-tare}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if [[ -x ${TARE_BUILD:-}/programs/messages ]]; then
  cp "$TARE_BUILD/programs/messages" "$work"
else
  read -ra flags <<<"$(pkg-config --cflags --libs tare)"
  cc -O2 "$(dirname "$0")/messages.c" -o "$work/messages" "${flags[@]}"
fi
PATH=$work:$PATH

echo "A program reads a counter around each message:"
"$tare" stat -x, -e task-clock -o "$work/outside.csv" -- messages by-hand
echo "  outside, a tool counts $(cut -d, -f1 "$work/outside.csv") ms"

echo
echo "With a region, the probes' cost is taken off, and regions, probes and the rest add up:"
"$tare" stat -e task-clock -- messages 2>&1
