#!/usr/bin/env bash
# A profile's long arrays are parsed in batches, which must change neither its values nor its errors.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
jq -n '{tare: 1, scopes: ([{id: 1, kind: "command", name: "a \"samples\": [", count: 9000,
    graph: {counters: ["c"], runs: 1, functions: [range(600) | {name: "g\(.)", calls: 1, self: [.], inclusive: [.]}],
      calls: [range(599) | {caller: ., callee: (. + 1), calls: 2, inclusive: [.]}]},
    counters: {calls: {samples: [range(9000)], histogram: [range(3000) | [., 3]]}},
    calls: [range(1500) | {start: ., end: (. + 1), name: "],[\\", values: {calls: .}}]}]
  + [range(2; 900) | {id: ., parent: 1, kind: "function", name: "f\(.)"}])}' >spaced.json
jq -c . spaced.json >packed.json
for file in spaced.json packed.json; do
  check_status 0 tare report --format json $file
  check_json out '(.scopes | length == 899 and last.name == "f899" and last.parent == 1) and (.scopes[0] |
    .counters.calls.samples == [range(9000)] and .counters.calls.histogram == [range(3000) | [., 3]]
    and (.graph | (.functions | length) == 600 and (.calls | map(.calls) | add) == 1198)
    and (.calls | map(.values.calls) == [range(1500)] and last.name == "],[\\"))'
done

refused() {
  sed "$2" "$1" >bad.json
  check_status 2 tare report bad.json
  check_text err "$3"
}
refused spaced.json 's/ 8765,/ 87x5,/' "bad.json:$(grep -n ' 8765,' spaced.json | cut -d: -f1):"
refused spaced.json 's/"f800"/f800/' "bad.json:$(grep -n '"f800"' spaced.json | cut -d: -f1):"
refused packed.json 's/,8765,/,"x",/' 'samples: entry 8765: expected'
refused packed.json 's/,8765,/,,/' 'bad.json:1:'
refused packed.json 's/,8999]/,8999,]/' 'bad.json:1:'
refused packed.json 's/"id":700,/"id":7,/' 'scopes\[699\].id: another scope has the id 7'
refused packed.json 's/"f850".*//' 'bad.json:[12]:'

# One-digit samples are the densest thing that tare writes. Sanitizers have memory of their own.
if ! grep -q 'san_' "$(command -v tare)"; then
  {
    printf '{"tare":1,"scopes":[{"name":"a","kind":"command","counters":{"c":{"mean":1,"samples":['
    awk 'BEGIN { for (i = 0; i < 2 ^ 21; i++) printf "1," }'
    echo '1]}}}]}'
  } >dense.json
  (ulimit -d $((10 * $(stat -c %s dense.json) / 1024 + 2048)) && tare report dense.json >out) || fail 'dense.json needs over ten times its size'
fi
