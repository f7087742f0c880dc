#!/usr/bin/env bash
# build.sh SEED: links old-SEED and new-SEED here, with their functions in an order chosen by SEED.
# For your own program, the recipe is the two lines of flags. mold takes
# -fuse-ld=mold -Wl,--shuffle-sections=SEED instead.
set -euo pipefail
source=$(dirname "$0")/filter.c
compile=(-O2 -ffunction-sections)
link=(-fuse-ld=lld "-Wl,--shuffle-sections=.text*=$1")

# Only the link depends on the seed.
[[ old.o -nt $source ]] || "${CC:-cc}" "${compile[@]}" -c "$source" -o old.o
[[ new.o -nt $source ]] || "${CC:-cc}" "${compile[@]}" -DTWEAK -c "$source" -o new.o
"${CC:-cc}" "${link[@]}" old.o -o "old-$1"
"${CC:-cc}" "${link[@]}" new.o -o "new-$1"
