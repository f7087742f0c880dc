#!/usr/bin/env bash
# What a release stored opens whole. Each folder here holds what that release wrote, unedited but
# for the names of the host's CPU and kernel. NAME.json is its report of NAME.log, if there is one.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

# lost OLD NEW: the places in OLD whose value NEW lacks. NEW may have more.
lost() {
  jq -r --slurpfile new "$2" 'tostream | select(length == 2) as [$path, $value]
    | select(try ($new[0] | getpath($path[:-1]) | has($path[-1]) and .[$path[-1]] == $value | not)
             catch true)
    | "\($path | map(tostring) | join(".")) = \($value | tojson)"' "$1"
}

check_whole() {
  lost "$1" "$2" >places
  [[ ! -s places ]] || fail "$1 lost $(wc -l <places) values: $(head places)"
}

echo '{"kept": 1, "changed": [1, 2], "gone": null, "flattened": {"a": 1}}' >old.json
echo '{"kept": 1, "changed": [1, 3], "added": 1, "flattened": 1}' >new.json
diff <(lost old.json new.json) <(printf '%s\n' 'changed.1 = 2' 'gone = null' 'flattened.a = 1')

for stored in "$TARE_SOURCE"/tests/released/*/*.json; do
  rm -f p.*
  check_status 0 tare report -v -o p.json -o p.txt -o p.md -o p.csv -o p.html -o p.trace.json "$stored"
  check_whole "$stored" p.json
  name=$(jq -r 'last(.scopes[] | select(.parent == null)).name' "$stored")
  for page in p.txt p.md p.csv p.html p.trace.json; do
    tr -d '\134' <$page | grep -F -- "$name" >/dev/null || fail "$stored as $page lacks '$name'"
  done
  check_json p.trace.json '.traceEvents | type == "array"'
done

for log in "$TARE_SOURCE"/tests/released/*/*.log; do
  check_status 0 tare report -o p.json "$log"
  jq 'del(.findings[] | .message, .advice)' "${log%.log}.json" >"${log##*/}.json"
  check_whole "${log##*/}.json" p.json
done
