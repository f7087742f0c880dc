#!/bin/bash
# A profile as people really save it gives the same result; a broken one names its place.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
cp "$TARE_SOURCE/tests/released/version1.json" p.json

tare report p.json --format json >expected
same() {
  check_status 0 tare report - --format json
  cmp -s out expected || fail "$1 changed the result: $(diff out expected | head -20)"
}
gzip -c p.json | same gzip
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' p.json; } | same 'a byte-order mark and CRLF'
iconv -t UTF-16 p.json | same UTF-16
sed 's/"kind"/"later": {"keys": [1]}, &/' p.json | same 'unknown keys'
same 'a second trip' <expected

refused() {
  check_status 2 tare report - "${@:2}"
  check_text err "$1"
}
changed() {
  jq "$1" p.json | refused "$2"
}
changed '.tare = 2' 'version 2 profile needs a newer tare'
changed 'del(.tare)' 'no "tare" version'
changed '.scopes[1].counters["branches:u"].total = "many"' '\.scopes\[1\]\.counters\.branches:u\.total: expected a number'
changed '.scopes[1].parent = 2' '\.scopes\[1\]\.parent: no earlier scope has the id 2'
changed '.scopes[2].id = 1' 'another scope has the id 1'
changed '.scopes[0].counters.cycles.privilege = "guessed"' "'guessed' is not one of all"
changed '.scopes[1].calls[0].end = 5' 'calls\[0\]\.end: comes before the start'
sed 's/"count": 3,/"count": 9007199254740993.0,/' p.json | refused 'count: expected plain digits'
tare report p.json --format csv | refused 'does not read its CSV or HTML back'
tare report p.json --format html | refused 'does not read its CSV or HTML back'
refused 'it has no records; --level needs' --level record <<<'{"tare": 1, "scopes": [{"name": "r"}]}'
refused "needs the firmware's own log" --tick-cycles 2 \
  <<<'{"tare": 1, "scopes": [{"name": "r", "counters": {"ticks": {"total": 1}}}]}'
refused 'writes no .gz files' -o p.json.gz <p.json
changed '.scopes[0].count = -1' 'cannot be negative'
jq -n '{tare: 1, scopes: [range(1; 3000) | {id: ., parent: (if . > 1 then . - 1 else null end), name: "r"}]}' |
  refused 'nest more than 2048 deep'
head -n 7 p.json | refused '^tare: stdin:8:0: '
gzip -c p.json | head -c 400 | refused 'cut short'
head -c 3000000 /dev/zero | gzip | refused 'larger than the limit of 2.00 MiB' --max-size 2M
refused 'empty' </dev/null
echo hello | refused 'not a tare profile'
refused 'takes a size' --max-size big
refused 'unknown option --nope' --nope
refused 'cannot write no/such.json' -o no/such.json
check_status 2 tare report $'\033[2Jgone'
check_text err '^tare: \\x1b\[2Jgone: No such file'

printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n' >comma.def
localedef -c -i ./comma.def ./comma 2>/dev/null || true
[[ -s comma/LC_NUMERIC ]] || skip 'localedef cannot build a locale here; the other checks passed'
# glibc's newlocale leaks its copy of LOCPATH.
echo leak:__argz_add_sep >glibc.supp
check_status 0 env LOCPATH="$PWD" LSAN_OPTIONS=suppressions=glibc.supp "$TARE_BUILD/tests/api/api_profile"
check_text out 'OK \] a_decimal_comma'
