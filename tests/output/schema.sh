#!/bin/bash
# Real output obeys the schema, and uses no key that the schema leaves out.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
python=/usr/bin/python3
$python -c 'import jsonschema' 2>/dev/null || skip 'python3-jsonschema is not installed'

jq 'walk(if type == "object" and has("required") then .additionalProperties = false else . end)' \
  "$TARE_SOURCE/docs/profile.schema.json" >strict.json
cp "$TARE_SOURCE/tests/released/version1.json" stored.json
TARE_TRACE=5 tare stat -r 2 -M all -o stat.json output_regions 2>err
TARE_OUTPUT=regions.json output_regions
tare compare -r 4 -o compare.json true 'true 1' >out

check_status 0 $python -m jsonschema -i stored.json -i stat.json -i regions.json -i compare.json strict.json
jq '.scopes[0].counters["cache-misses"].total = 0' stored.json >zero.json
check_status 1 $python -m jsonschema -i zero.json strict.json
