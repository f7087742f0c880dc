#!/bin/bash
# --functions, --region and the formats of call graphs, on calls of known shape.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
build calls calls.c -g -Wl,-z,now

# check_graph FILE SCOPE FILTER
check_graph() {
  # shellcheck disable=SC2016
  check_json "$1" "$2"'.graph as $g | def name: $g.functions[.].name;
    def fn($n): first($g.functions[] | select(.name == $n));
    def callers($n): [$g.calls[] | select(.callee | name == $n) | {(.caller | name): .calls}] | add;
    def path: (if .parent then ($g.paths[.parent] | path) + ";" else "" end) + (.function | name);
    def below($tail): [$g.paths[] | select(path | endswith($tail)) | .inclusive[0]] | add; '"$3"
}

simulate calls.json --functions -e instructions,branches -o calls.folded -o calls.callgrind -- ./calls
check_text err '^  catcher +2 +80,0[0-9]{2} .* main$'
check_text err '^  calls.c:[0-9]+ +80,002 .* catcher$'
check_graph calls.json '.scopes[0]' 'fn("leaf") == {name: "leaf", object: "calls", calls: 8,
    self: [1616, 800], inclusive: [1616, 800]}
  and callers("leaf") == {thrice: 6, tail: 1, handler: 1}
  and callers("recurse") == {main: 1, recurse: 4}
  and (fn("thrice") | .inclusive[0] - .self[0] == 6 * 202)
  and (fn("tail") | .self[0] == 22 and .inclusive[0] == 224)
  and (fn("recurse") | .self == .inclusive and .self[1] == 5005)
  and (fn("middle").inclusive[0] | near(2200; 198))
  and below("main;thrice;leaf") == 606 and below("worker;thrice;leaf") == 606'
# shellcheck disable=SC2016
check_graph calls.json '.scopes[0]' '.scopes[0].counters["instructions:u"].total as $total
  | ([$g.functions[].self[0]] | add) == $total
  and ([$g.paths[] | select(.parent == null).inclusive[0]] | add) == $total
  and any($g.lines[]; .line == '"$(grep -n 'SPIN(500)' "$TARE_SOURCE/tests/simulate/calls.c" | cut -d: -f1)"'
    and (.file | endswith("/calls.c")) and .self == [2002, 1000])'

total=$(jq '.scopes[0].counters["instructions:u"].total' calls.json)
check_text calls.folded ';main;tail;leaf 202$'
[[ $(awk '{ sum += $NF } END { print sum }' calls.folded) == "$total" ]] || fail "folded stacks do not add up"
unnumbered() { sed 's/=([0-9]*)/=/' "$@"; }
for format in folded callgrind; do
  tare report --format $format calls.json calls.json | unnumbered | cmp - <(unnumbered calls.$format) ||
    fail "two equal runs differ from one"
done
callgrind_annotate --threshold=100 --auto=no calls.callgrind 2>&1 | tr -d , >self
callgrind_annotate --threshold=100 --auto=no --inclusive=yes calls.callgrind | tr -d , >inclusive
check_text self "^ *$total .* PROGRAM TOTALS"
check_text self '^ *1616 .* 800 .*calls.c:leaf '
check_text inclusive '^ *224 .*calls.c:tail '
! grep -i warning self || fail "callgrind_annotate complains"
check_status 125 tare stat --simulate -o late.folded -- ./calls
check_text err 'need --simulate --functions'

simulate regions.json -e instructions --region={leaf,tail,recurse,middle,srand,absent} -- ./calls
# shellcheck disable=SC2016
check_json regions.json 'def all_of($name): [.scopes[] | select(.name == $name)];
  def figure: .counters["instructions:u"];
  (all_of("leaf") | map(.count) == [7, 1] and all(figure | .min == 202 and .max == 202))
  and (scope("tail") | figure.total == 224)
  and (all_of("recurse") | length == 5 and all(.count == 1) and (.[0] | figure.total | near(10030; 24)))
  and (scope("middle") | .count == 2 and (figure.max | near(1100; 99)))
  and scope("srand").count == 7
  and [.findings[] | select(.severity == "warning").message] == ["--region absent: no function of that name was called."]'

simulate inside.json --functions -e instructions --region thrice -- ./calls
check_graph inside.json 'scope("thrice")' 'fn("leaf").calls == 6 and fn("leaf").self == [1212]
  and [fn("recurse")] == []'
check_status 2 tare report --format folded regions.json
check_text err 'needs a profile from --simulate --functions'

# As in a stripped library: a function's caller has no symbol, and nor has the one that it jumps to.
strip -N main -N leaf -N middle -N catcher calls -o stripped
simulate stripped.json --functions -e instructions --region tail -- ./stripped
check_graph stripped.json '.scopes[0]' 'fn("tail").inclusive == [224] and fn("tail").self == [22]
  and scope("tail").counters["instructions:u"].total == 224'

# Old Valgrinds cannot read clang's lines, which must not stop the rest.
if command -v clang >/dev/null; then
  echo 'int second_unit(void) { return 1; }' >second.c
  TMPDIR=. clang -O2 -g -pthread "$TARE_SOURCE/tests/simulate/calls.c" second.c -o by_clang
  simulate clang.json --functions -e instructions -- ./by_clang
  # shellcheck disable=SC2016
  check_graph clang.json '.scopes[0]' 'fn("leaf").self == [1616]
    and any($g.lines[]; .file | endswith("calls.c")) != finding("unattributed")'
fi

cat >throws.cc <<'END'
#include "spin.h"
namespace deep {
template <class T> __attribute__((noinline)) void fail(T value) { SPIN(100); if (value) throw value; }
}
__attribute__((noinline)) void after() { SPIN(60000); }
int main(int argc, char **) {
  for (int i = 0; i < 3; i++)
    try { deep::fail(argc); } catch (int) { after(); }
}
END
g++ -O1 -I"$TARE_SOURCE/tests/simulate" -Wl,-z,now throws.cc -o throws
simulate throws.json --functions -e instructions --region deep::fail -- ./throws
check_graph throws.json '.scopes[0]' 'callers("void deep::fail<int>(int)") == {main: 3}
  and callers("after()") == {main: 3} and below("main;after()") == 360006
  and scope("deep::fail").count == 3 and (finding("unbalanced-region") | not)'
check_no_litter
