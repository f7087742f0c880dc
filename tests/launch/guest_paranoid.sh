#!/usr/bin/env bash
# Debian's default, perf_event_paranoid 3, allows a user no event at all.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

TARE_GUEST_PARANOID=3 "$TARE_SOURCE/tests/guest/run" \
  'as_nobody tare stat -o run.json stat_work regions 1000 2>run.txt'

check_json run.json '.scopes[0].counters | (.["page-faults"].total | near(6150; 150)) and
  ([.["wall-time", "task-clock", "peak-rss", "context-switches"].status] | unique) == ["measured"] and
  .["instructions:u"].status == "unavailable" and .["instructions:u"].total == null'
check_json run.json 'scope("touch").count == 5 and
  [.findings[].id | select(. == "permission" or . == "no-pmu" or . == "user-only")] == ["permission"]'
check_text run.txt 'perf_event_paranoid'
