#!/bin/bash
# Reports lead with the answer, fit a screen, lose no warning and say what they left out.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
# shellcheck source=tests/output/limits.sh
source "$TARE_SOURCE/tests/output/limits.sh"

check_status 0 tare stat -o stat.json output_ten_regions
check_screen stat.json
check_text screen '^  total +calls +wall-time +self +share +median call +p99'
(($(grep -Eic 'no PMU|no hardware counters' screen) <= 1)) || fail "said twice: $(<screen)"
tare report -v stat.json >all
for title in 'per call' 'slowest calls' 'mean per item' 'where it went'; do check_text all "^  $title  "; done
check_status 0 tare stat -r 3 -o repeated.json output_ten_regions
check_screen repeated.json
check_status 0 tare stat -o ranks.json \
  sh -c 'for rank in 0 1 2; do OMPI_COMM_WORLD_RANK=$rank output_ten_regions $((rank * 9 + 1)); done'
check_screen ranks.json
check_text screen '^  wall-time by rank +ranks +min +mean +max'

check_status 0 tare compare -r 8 -o compare.json 'output_ten_regions 1' 'output_ten_regions 9'
check_screen compare.json
head -n 2 screen | paste -sd ' ' | tr -s ' ' >first
check_text first '^(more|less|same|unresolved): wall-time .*, the (median|geometric mean) of 8 pairs\.'
check_comment compare.json '^- \*\*[a-z]+:\*\* wall-time' '^\| largest changes '

# profile FILE JQ: a simulated command, around the regions [parent, name, own cost] that JQ lists.
# A parent is a place among them, from 1.
profile() {
  jq -n '['"$2"'] as $regions
    | def total($id): $regions[$id - 1][2] + ([range($regions | length) | select($regions[.][0] == $id) | total(. + 1)] | add // 0);
    def counted($total; $self): {instructions: {source: "simulator", total: $total, self: $self, mean: $total}};
    {tare: 1, scopes: ([{id: 1, kind: "command", name: "app", count: 1, counters: counted($regions | map(.[2]) | add; null)}]
      + [$regions | to_entries[] | {id: (.key + 2), parent: (.value[0] + 1), kind: "region", name: .value[1],
          count: 1, counters: counted(total(.key + 1); .value[2])}])}' >"$1"
}

# The cost lies under 30 cheap regions, more than a table has rows.
profile deep.json '(range(30) | [., "level\(.)", 10]), [30, "costly", 90000]'
tare report deep.json >out
check_text out '…/costly +1 +90,000 +90,000 +99\.7%'
check_text out 'and 19 smaller regions, which -v shows'
tare report -v deep.json >out
[[ $(grep -Ec '^ +(\([0-9]+\) )?(level[0-9]+|costly) ' out) == 31 ]] || fail "$(<out)"

profile deeper.json '(range(30) | [., "level\(.)", 10]), [30, "costly", 99000]'
tare diff -o diff.json deep.json deeper.json >out
check_text <(head -n 3 out | paste -sd ' ') 'The region that changed most: +…/level27/level28/level29/costly \+10\.0%'
check_text <(grep -A 1 '^  region ' out) '/costly +90\.0k +99\.0k +\+10\.0%'
check_comment diff.json '/costly \|.*\+10\.0%'

profile added.json '(range(30) | [., "level\(.)", 10]), [30, "costly", 99000], [0, "new", 50000]'
check_text <(tare diff deep.json added.json | paste -sd ' ' | tr -s ' ') 'changed most: new, which was added\.'

# It lies in a recursion, a little at each of 20 levels.
profile recursive.json '(range(20) | [., "walk", 100]), (range(20) | [. + 1, "leaf", 1000])'
tare report recursive.json >out
check_text out '^ +walk \(all deeper\) +18 +19,800 +1,800 '
check_text out '^ +leaf \(all deeper\) +18 +18,000 +18,000 +81\.8%'
check_text out '-v shows more: .*each level of recursion'

# Every warning is shown, and every note is shown or named.
jq '.findings = [range(40) | {id: "w\(.)", severity: "warning", message: "Wrong \(.).", advice: "Mend it."}]' \
  stat.json >warned.json
tare report warned.json >out
[[ $(grep -Ec '^warning\[w[0-9]+\]: Wrong' out) == 40 && $(grep -c 'Mend it' out) == 1 ]] || fail "$(<out)"
jq '.findings = [range(12) | {id: "n\(.)", severity: "note", message: "Odd \(.).", advice: "Look \(.)."}]' \
  deep.json >noted.json
jq '.findings += [range(12; 30) | {id: "n\(.)", severity: "note", message: "Odd \(.)."}]' noted.json >many.json
tare report many.json >out
[[ $(grep -Eo 'note\[n[0-9]+\]' out | sort -u | wc -l) == 30 ]] || fail "$(<out)"
check_text out '^  -v shows more: .*advice.*note\[n'
tare report -v noted.json >out
[[ $(grep -c '^  Look' out) == 12 ]] || fail "$(<out)"

# What both sides of a diff say is said once.
jq '.findings = [{id: "w", severity: "warning", scope: 1, message: "Wrong."}]' deep.json >warned.json
tare diff warned.json warned.json >out
[[ $(grep '^warning' out) == 'warning[w]: in "app" (both sides): Wrong.' ]] || fail "$(<out)"

# A failed gate is never folded, however many pass.
gates=(--fail-above=instructions={20,30,40,50,60,70,80,90,1}%)
check_status 1 tare diff "${gates[@]}" -o gates.json deep.json deeper.json
check_comment gates.json 'gate FAILED.*the limit is \+1%' 'gates passed:\*\* 8 of 9'
[[ $(grep -c 'gate passed' comment.md) == 8 ]] || fail "$(<comment.md)"

for stored in "$TARE_SOURCE"/tests/released/0.1/{command,comparison,device,firmware,gate,intervals,layout,layouts,observer,simulation,trace}.json; do
  check_widths "$stored"
done
COLUMNS=60 tare report "$TARE_SOURCE/tests/released/0.1/layout.json" >out
check_text out '^ +2 rescale +#{8}\.{23}=$'
check_text out 'Each column is 4 sets'
