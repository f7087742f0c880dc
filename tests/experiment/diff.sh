#!/usr/bin/env bash
# tare diff on small profiles with known answers.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
# shellcheck source=tests/experiment/profiles.sh
source "$TARE_SOURCE/tests/experiment/profiles.sh"

profile a.json 'command("./old"; instructions(100000)), region(1; "tiny"; 1; 10), region(1; "big"; 100; 500),
  region(3; "tiny"; 1; 40), region(1; "gone"; 1; 7), region(5; "inside"; 1; 1), region(1; "called"; 10; 100)'
profile b.json 'command("./new"; instructions(104000)), region(1; "called"; 30; 100), region(1; "big"; 100; 550),
  region(3; "tiny"; 1; 20), region(1; "tiny"; 1; 30), region(1; "fresh"; 1; 9)'
check_status 0 tare diff -o d.json -o d.md a.json b.json
check_json d.json "$named"' | map([.name, (.change_percent | round), .details.contribution]) ==
  [["./new", 4, null], ["big", 10, 5000], ["called", 0, 2000], ["tiny", -50, -20], ["tiny", 200, 20]]'
check_json d.json '[.scopes[] | select(.details.match) | [.name, .details.match]] == [["gone", "removed"], ["fresh", "added"]]'
check_json d.json 'all(.comparisons[]; .verdict == "unresolved" and .low == null) and .findings == []'
check_text out '^  big/tiny +40 +20 +-50.0% +-20$'
check_text out '^  removed +region +gone'
check_text d.md '^\| *big *\| *500 *\| *550 *\| *\+10.0% *\|'
tare report d.json | cmp - out || fail "a stored diff reads differently"
tare diff a.json - <b.json | grep -q '+4.0%' || fail "stdin"

# A program's own profile has no command.
profile own.json 'region(null; "big"; 100; 600)'
check_status 0 tare diff --format json a.json own.json
check_json out "$named"' | map([.name, .change_percent]) == [["big", 20]]'

# Stored runs get an interval, but 3% with this much spread may be the machine.
runs='[range(30) | 1000000 + . % 5 * 20000]'
profile t1.json "command(\"x\"; wall($runs)) + {count: 30}"
profile t2.json "command(\"x\"; wall($runs | map(. + 30000))) + {count: 30}"
profile t3.json "command(\"x\"; wall($runs | map(. * 2))) + {count: 30}"
check_status 0 tare diff -o d.json t1.json t2.json
check_json d.json '.comparisons[0] | .verdict == "unresolved" and .low < 0 and .high > 3'
check_text out 'not paired'
check_status 0 tare diff --format json t1.json t3.json
check_json out '.comparisons[0] | .verdict == "more" and (.change_percent | near(100; 1e-6))'

mismatch() {
  profile other.json "command(\"./old\"; instructions(100000) | $1)"
  check_status 0 tare diff --format json a.json other.json
  check_json out '.comparisons == [] and any(.findings[]; .id == "scope-mismatch" and (.message | test("'"$2"'")))'
  check_status 1 tare diff --strict a.json other.json
}
mismatch '{instructions: (.[] | .privilege = "all")}' 'user only before and user plus kernel after'
mismatch '.[].source = "simulator"' 'measured before and simulated after'
mismatch '.[].covers = "thread"' 'whole process before and the calling thread only after'
mismatch '{branches: count("branches"; 5)}' 'Nothing was compared'

# The identity matters, not the name as typed; and a side may count more than the other.
profile other.json 'command("x"; {mine: count("instructions"; 50000),
  instructions: (count("instructions"; 70000) | .privilege = "all")})'
check_status 0 tare diff --format json a.json other.json
check_json out '(.comparisons | map([.counter, .change_percent])) == [["mine", -50]] and .findings == []'

jq '.host.cpu = "Model B"' b.json >elsewhere.json
check_status 0 tare diff --format json a.json elsewhere.json
check_json out 'any(.findings[]; .id == "host-mismatch" and (.message | test("Model A.*Model B")))'

# firmware FILE TOTAL STARTS TICKS...: a CFU Playground log. A start and stop cost 11 cycles.
firmware() {
  {
    printf '"Event","Tag","Ticks"\n0,CONV_2D,%d\n1,RESHAPE,5\n2,CONV_2D,%d\n' "$4" "$5"
    printf ' Counter |  Total | Starts | Average |     Raw\n---------+--------+--------+---------+--------------\n'
    if (($3)); then
      printf '    0    |  1000k | %d  |    50   |      1000000\n' "$3"
    else
      printf '    0    |     0  |     0  |   n/a   |            0\n'
    fi
    printf '    %dM (     %d )  cycles total\n' $((($2 + 500000) / 1000000)) "$2"
  } >"$1"
}
firmware plain.log 20480000 0 8000 11990
firmware faster.log 18432000 20000 9000 8990
firmware fair.log 20700000 20000 8000 12205
firmware slower.log 24576000 20000 8000 15990
firmware edited.log 18432000 0 9000 8990
check_status 0 tare diff -o d.json plain.log faster.log
check_json d.json "$named"' | map(select(.counter == "cycles") | .change_percent * 10 | round)[:3] == [-100, -250, 125]'
check_json d.json 'any(.findings[]; .id == "observer-effect" and (.advice | test("tare layout"))
  and (.message | test("20,000 more.*220k.*2 CONV_2D \\(-25.0%\\), 0 CONV_2D \\(\\+12.5%\\)\\.$"; "i")))'
for pair in "faster.log plain.log true" "plain.log slower.log true" "plain.log fair.log false" \
  "plain.log edited.log false"; do
  read -r before after expected <<<"$pair"
  check_status 0 tare diff --format json "$before" "$after"
  check_json out "finding(\"observer-effect\") == $expected"
done

# Many scopes of one name match by position.
profile many.json 'command("x"; instructions(1)), (range(3000) as $i | region(1; "r"; 1; $i + 1) | .kind = "layer")'
check_status 0 tare diff --format json many.json many.json
check_json out '(.comparisons | length) == 3001 and all(.comparisons[]; .change_percent == 0)'

check_status 2 tare diff a.json
check_status 2 tare diff - -
check_status 2 tare diff a.json missing.json
check_text err missing.json
check_status 2 tare diff d.json a.json
check_text err 'a diff already'
