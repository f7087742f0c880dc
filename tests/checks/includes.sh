#!/usr/bin/env bash
# scripts/check-includes passes a sound tree, and names each kind of fault.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

# add FILE HEADER...
add() {
  mkdir -p "tree/${1%/*}"
  printf '#include %s\n' "${@:2}" >>"tree/$1"
}

sound_tree() {
  rm -rf tree
  add include/tare.h '<stddef.h>'
  add src/base/text.h '<stdio.h>'
  add src/core/tally.h '<stdint.h>'
  add src/bare/run.c '"../core/tally.h"' '<tare.h>'
  add src/model/model.h '"base/text.h"' '"core/tally.h"'
  add src/model/merge.h '"model.h"'
  add src/model/merge.c '"merge.h"'
  add src/linux/events/event.h '"model/model.h"'
  add src/linux/meter/meter.h '"linux/events/event.h"'
  add src/output/write.h '"model/model.h"'
  add src/api/profile.c '"output/write.h"' '"linux/meter/meter.h"'
  add src/bench/main.c '"output/write.h"' '"linux/meter/meter.h"'
  add tool/cli/options.h '"output/write.h"'
  add engine/cache.h '"pub_tool_basics.h"'
  add engine/main.c '"cache.h"'
}

sound_tree
check_status 0 "$TARE_SOURCE/scripts/check-includes" tree

while read -r file header message; do
  sound_tree
  add "$file" "$header"
  check_status 1 "$TARE_SOURCE/scripts/check-includes" tree
  check_text out "$message"
done <<'END'
src/model/merge.c "output/write.h" ^src/model/merge.c:2: src/model may not include src/output/write.h$
src/output/csv.c "../linux/events/event.h" src/output may not include src/linux/
src/linux/kernel.c <output/write.h> src/linux may not include src/output/
src/api/profile.c "cli/options.h" src/api may not include tool/
include/tare.h "base/text.h" include may not include src/base/
engine/main.c <tare.h> engine may not include include/
src/bare/run.c <string.h> run.c: must stay freestanding, but includes string.h
src/core/tally.c "base/text.h" text.h: must stay freestanding, but includes stdio.h
src/new/new.c <stdio.h> its folder is not in
src/model/model.c "merge.h" ^circle:( src/model/(merge|model)){2}$
src/linux/events/plan.c "linux/meter/meter.h" ^circle:( src/linux/(events|meter)/){2}$
END
