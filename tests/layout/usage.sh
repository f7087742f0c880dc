#!/bin/bash
# Names, geometries, views and bad input.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"
build good 32 gcc
build bad 3080 gcc

layout view.md good bad
check_text out '^ *1 filter +#{15,17}\.{47,49}$'
check_text out '^good: the hot code fits'
check_text out 'unused +resized'
check_text out 'prediction'
check_text out 'cache-conflict'
check_text view.md '^\|.*rescale'
check_status 1 tare layout "${cache[@]}" --strict good bad
layout back.json --strict bad good
check_json back.json '.findings | map(.id) == ["code-changed", "cache-conflict"] and (.[1] | .severity == "note" and (.message | test("vanished")))'
layout same.json --hot filter,rescale bad bad
check_json same.json '.findings | length == 1 and (.[0].message | test("first build has"))'
layout same.json good good
check_text out 'no function changed or moved'
layout one.json --hot filter,rescale good
check_text out '^ *2 rescale +\.{16}={16}\.{32}$'

# A second way holds both; a cache smaller than a function cannot hold it.
check_status 0 tare layout --icache 4K,2,32 --strict --hot filter,rescale bad
check_status 0 tare layout --icache 512,1,32 --hot filter -o tiny.json good
check_json tiny.json '.findings[0] | (.message | test("evict itself")) and (.advice | test("no order"))'
check_status 0 tare layout --icache 64K,2,64 --hot filter -o large.json good
check_json large.json '.details.caveats | test("randomisation") and test("physically indexed")'
check_json back.json '.details.caveats | test("randomisation|physically") | not'

g++ -O0 -o names "$TARE_SOURCE/tests/layout/names.cpp"
# check_hot NAMES EXPECTED
check_hot() {
  layout names.json --hot "$1" names
  check_json names.json "[.scopes[1:][].name] == $2"
}
both='["net::Layer::run(int)", "net::Layer::run(float, int)"]'
check_hot run "$both"
check_hot 'net::Layer::*' "$both"
check_hot _ZN3net5Layer3runEi '["net::Layer::run(int)"]'
check_hot 'net::Layer::run(float, int), main' '["net::Layer::run(float, int)", "main"]'
check_hot 'net::mix<int, char>' '["int net::mix<int, char>(int, char)"]'
check_status 0 tare layout --hot mix,run names
check_text out '^ +[0-9] mix +[.=#]'
check_text out '^ +[0-9] run +[.=#]'
layout names.json --hot mix names
check_json names.json '[.scopes[1:][].details.short_name] == [null, "net::mix"]'

layout names.json --hot Eval names
check_json names.json '[.scopes[1:][].details.short_name] == ["net::Eval"]'

# Static functions of one name pair by their source files, in whatever order those are linked.
for step in 1 2; do
  echo "__attribute__((used)) static int Eval(int x) { return x + $step; }" >"op$step.c"
done
echo 'int main(void) { return 0; }' >main.c
gcc -o forward main.c op1.c op2.c
sed -i 's/+ 2/+ 3/' op2.c
gcc -o backward main.c op2.c op1.c
layout order.json forward backward
check_json order.json '.findings[0].message | test("^The code of Eval .op2.c. \\([^)]*\\) changed")'

# refused PATTERN ARGUMENTS...
refused() {
  check_status 2 tare layout "${@:2}"
  check_text err "$1"
}
strip -o stripped good
head -c 5000 good >truncated
head -c 20 good >stub
objcopy --only-keep-debug good debug-only
build object 32 gcc -c
echo text >text
: >empty
echo '{"tare": 1, "scopes": []}' >none.json
refused 'stripped: .*is stripped' --hot main stripped
refused 'truncated: .*is truncated' --hot main truncated
refused 'stub: .*truncated' --hot main stub
refused 'only debug information' --hot main debug-only
refused 'not a linked program' --hot main object
refused 'text: not an ELF' good text
refused 'empty: not an ELF' --hot main empty
refused 'not a regular file' --hot main .
refused 'absent: No such file' --hot main absent
refused "no function 'nothing' in good" --hot main,nothing good
refused "did you mean 'rescale'" --hot Scale good
refused 'names no function' --hot , good
refused 'lists no functions' --hot none.json good
refused 'which functions are hot' good
refused 'one ELF file or two' good good good
refused 'power of two' --icache 4096,3,32 good bad
