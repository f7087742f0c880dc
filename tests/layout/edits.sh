#!/bin/bash
# On each CPU, code that only moved is not taken for changed, and the least edit is.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"

check_target() {
  local flags=(-O2 -fno-toplevel-reorder "$TARE_SOURCE/tests/layout/edits.c")
  "$@" "${flags[@]}" -o base
  "$@" "${flags[@]}" -DPAD=70016 -o moved
  "$@" "${flags[@]}" -DPAD=5008 -DEDIT=1 -o edited
  layout moved.json base moved
  check_json moved.json '.findings == [] and last(.scopes[] | select(.name == "choose")).details.change == "moved"'
  layout edited.json base edited
  check_json edited.json 'finding("code-changed") and
    [.scopes[] | select(.details.change | IN("changed", "resized")).name] == ["constant", "field", "callee"]'
}
for_each_target check_target
