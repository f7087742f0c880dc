#!/bin/bash
# tare layout's warnings against Cachegrind's misses, over shuffled layouts of four real libraries.
# A conflict is real if the misses, at 30 cycles each, add 5% to those of a cache that holds everything.
set -euo pipefail
export LC_ALL=C
source=$TARE_SOURCE/bench/layout/libraries.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

layouts=12 libraries=(zlib bzip2 jansson expat) caches=('4096,1,32' '16384,2,32' '32768,1,32' '32768,8,64')
if [[ -n ${BENCH_QUICK:-} ]]; then layouts=1 libraries=(expat) caches=('4096,1,32'); fi

cc -O2 -ffunction-sections -c -o libraries.o "$source"
for ((layout = 1; layout <= layouts; layout++)); do
  cc -static -fuse-ld=lld "-Wl,--shuffle-sections=.text*=$((${SEED:-0} * 100 + layout))" -o "program$layout" \
    libraries.o -lz -lbz2 -ljansson -lexpat
done

# records FIRST FORMAT LAST
records() {
  awk -v first="$1" -v format="$2" -v last="$3" 'BEGIN {
    print first
    for (i = 0; i < 1000; i++) printf format "\n", i, i * 7919 % 4093, i * i * 31 % 99991
    print last
  }'
}
records '<all>' '<item id="%d" tag="t%x">%d &amp; more</item>' '</all>' >expat.in
records '[' '{"id": %d, "tag": "t%x", "sizes": [%d, true]},' '0]' | tee zlib.in bzip2.in >jansson.in

# cycles CACHE PROGRAM LIBRARY
cycles() {
  valgrind -q --tool=cachegrind --cache-sim=yes "--I1=$1" --D1=32768,8,32 --LL=8388608,16,32 \
    --cachegrind-out-file=counts "$2" "$3" <"$3.in" 2>/dev/null
  awk '$1 == "summary:" { print $2 + 30 * $3 }' counts
}

for library in "${libraries[@]}"; do
  "$TARE" stat --simulate --functions -o hot.json -- ./program1 "$library" <"$library.in" 2>/dev/null
  ideal=$(cycles 4194304,16,32 ./program1 "$library")
  for ((layout = 1; layout <= layouts; layout++)); do
    for cache in "${caches[@]}"; do
      warned=0
      "$TARE" layout --strict --icache "$cache" --hot hot.json "program$layout" >/dev/null || warned=$?
      ((warned < 2))
      echo "$library $cache $warned $(cycles "$cache" "./program$layout" "$library") $ideal"
    done
  done
done >results

awk 'function row(name) {
    printf "%-22s %8d of %-4d %10d of %-4d\n", name, found[name], real[name], wrong[name], clean[name]
  }
  function count(name) {
    if ($4 >= 1.05 * $5) { real[name]++; found[name] += $3 } else { clean[name]++; wrong[name] += $3 }
  }
  BEGIN { printf "%-22s %16s %18s\n", "", "real ones found", "false warnings" }
  { name = $1 " " $2; if (!(name in seen)) names[seen[name] = ++n] = name; count(name); count("all") }
  END {
    for (i = 1; i <= n; i++) row(names[i])
    row("all")
    printf "found: at least 18 in 20, %s; false: at most 1 in 20, %s\n",
      (20 * found["all"] >= 18 * real["all"] ? "met" : "MISSED"), (20 * wrong["all"] <= clean["all"] ? "met" : "MISSED")
  }' results
