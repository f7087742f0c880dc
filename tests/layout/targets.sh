#!/bin/bash
# The same conflict on each CPU, found from the calls alone, with addresses as nm gives them.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"

check_target() {
  build good 32 "$@"
  build bad 3080 "$@"
  layout both.json good bad
  check_json both.json '.findings | map(.id) == ["code-changed", "cache-conflict"] and
    (.[0].message | test("^The code of unused ")) and (.[1] |
    .severity == "warning" and (.message | test("filter") and test("rescale") and test("appeared")))'
  check_json both.json '.findings[1].scope == scope("bad").id
    and scope("good").counters["conflicting-sets"].total == 0
    and (scope("bad").counters["conflicting-sets"].total | near(32; 1))'
  check_json both.json '[.scopes[] | select(.details.change and (.name | IN("filter", "unused", "rescale")))
    | [.name, (.details | .change, .grown_by, .moved_by)]]
    == [["unused", "resized", 3048, 0], ["rescale", "moved", 0, 3048]]'
  address=$((0x$("$("$1" -print-prog-name=nm)" bad | awk '$3 == "rescale" { print $1 }')))
  check_json both.json "last(.scopes[] | select(.name == \"rescale\"))
    | .details | .address == $address and .first_set == $((address / 32 % 128))"
}
for_each_target check_target
