#!/usr/bin/env bash
# --observer finds a cost that calibration cannot see.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

check_status 0 tare stat --observer -r 12 -e task-clock -o observer.json stat_work disturbed 100
check_json observer.json '[.scopes[] | select(.kind == "command") | .count] == [12, 12] and
  scope("once").count == 12 and ([.scopes[] | select(.kind == "region")] | length) == 1'
check_json observer.json 'finding("observer-effect") and
  first(.comparisons[] | select(.counter == "task-clock")).verdict == "more"'
check_text err 'real +95% interval +calibrated'
check_status 0 tare report --format markdown observer.json
check_text out 'real . 95% interval . calibrated'

check_status 125 tare stat --observer true
check_text err 'TARE_BEGIN'
check_status 127 tare stat --observer no-such-command
