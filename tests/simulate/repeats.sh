#!/bin/bash
# Runs repeat, or tare says why they may not.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
build chance chance.c
sources=(getrandom urandom)
! grep -qw rdrand /proc/cpuinfo || sources+=(rdrand)
all_equal='all(.scopes[0].counters[] | .samples // empty; min == max)'

simulate pool.json -r 5 -- ./chance pool
check_json pool.json "$all_equal and .scopes[0].details.random == null"

simulate fixed.json -r 2 --fixed-random -- ./chance auxv "${sources[@]}"
check_text err 'random bytes were fixed'
check_json fixed.json "$all_equal and .scopes[0].details.random == \"fixed\""
[[ $(sort out | uniq -c | grep -c '^ *2 ') == $((1 + ${#sources[@]})) ]] || fail "bytes: $(cat out)"
check_status 0 tare diff --strict --fail-above instructions=0% fixed.json fixed.json

for source in "${sources[@]}"; do
  simulate drawn.json -r 2 -e instructions -- ./chance "$source"
  [[ $(sort -u out | wc -l) == 2 ]] || fail "$source gave the same bytes twice"
  check_json drawn.json '.scopes[0].details.random == "drawn" and all(.findings[]; .severity == "note")'
done
check_status 0 tare diff -o diff.json drawn.json drawn.json
check_text out 'fixed-random'
check_json diff.json 'finding("not-repeatable") and .comparisons[0].verdict == "unresolved"'

# A gate on random bytes is judged at the worse end of the spread, and names the cure.
check_status 1 tare compare --simulate -e instructions --fail-above instructions=0% -o compare.json \
  './chance urandom' './chance urandom pool'
check_json compare.json 'any(.. | strings; contains("at worst without --fixed-random"))'
check_json compare.json '.scopes[0].count == 10 and (finding("not-repeatable") | not)
  and (.comparisons[0] | .verdict == "more" and .low < .high)'
check_status 0 tare compare --simulate --fixed-random -e instructions -o compare.json './chance urandom' './chance urandom'
check_json compare.json '.scopes[0].count == 1 and .comparisons[0].change_percent == 0'

# The program does not see the engine's mappings, which grow with --functions.
simulate maps.json -e instructions -- ./chance maps
check_text out '/chance$'
mv out maps
simulate maps.json --functions -- ./chance maps
cmp out maps || fail "the mappings differ: $(diff out maps)"

# Rust seeds its hash tables at random, and reads its mappings as it starts.
command -v rustc >/dev/null || skip "rustc is not installed"
cat >words.rs <<'END'
use std::collections::HashMap;
#[inline(never)]
fn count() -> usize { (0..3000u64).map(|i| (i * 7919 % 1009, i)).collect::<HashMap<_, _>>().len() }
fn main() { println!("{}", count()); }
END
TMPDIR=. rustc -C opt-level=1 -C strip=debuginfo words.rs
simulate drawn.json -e instructions -- ./words
check_status 0 tare diff -o diff.json --fail-above instructions=0.05% drawn.json drawn.json
check_json diff.json 'finding("not-repeatable")'
simulate before.json -e instructions --fixed-random -r 3 -- ./words
simulate after.json -e instructions --fixed-random --functions --region words::count -- ./words
check_json before.json "$all_equal"
check_json after.json "scope(\"words::count\").count == 1
  and .scopes[0].counters[].total == $(jq '.scopes[0].counters[].min' before.json)"
