#!/usr/bin/env bash
# Two tools count the same `ls` and disagree several times over, because one leaves out the kernel
# and does not say so. Needs permission to count the kernel: root, or perf_event_paranoid <= 1.
set -eu
tare=${TARE:-tare}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

count() {
  "$tare" stat -x, -e "$1" -- "${@:2}" 2>&1 >/dev/null | cut -d, -f1
}

# Without a PMU, the faults of a program that has the kernel fill its buffer tell the same story.
event=instructions command=(ls /)
if [[ $(count instructions true) == '<not '* ]]; then
  event=page-faults command=(dd if=/dev/zero of=/dev/null bs=1M count=1 status=none)
fi
if [[ $(count $event:k true) == '<not '* ]]; then
  echo "This example needs permission to count the kernel: run it as root." >&2
  exit 77
fi

echo "Two tools count '${command[*]}':"
echo "  the first says $(count $event "${command[@]}") $event"
echo "  the second says $(count $event:u "${command[@]}") $event"

echo
echo "tare names the scope of each count, and shows user and kernel side by side:"
{ "$tare" stat -e $event:u,$event:k,$event -- "${command[@]}" >/dev/null; } 2>&1

echo
echo "It refuses to subtract one scope from the other:"
"$tare" stat -e $event -o "$work/first.json" -- "${command[@]}" >/dev/null 2>&1
"$tare" stat -e $event --all-user -o "$work/second.json" -- "${command[@]}" >/dev/null 2>&1
"$tare" diff "$work/first.json" "$work/second.json" 2>&1 || true
