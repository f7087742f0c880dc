#!/usr/bin/env bash
# What is left without permission, or without perf_event_open.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
check_status 0 tare stat -o plain.json true
stat_denied eperm true || skip "no seccomp"

check_status 0 stat_denied kill tare stat -r 3 -e wall-time -o times.json true
check_json times.json '.scopes[0].count == 3 and .findings == []'

for answer in eperm enosys; do
  check_status 0 stat_denied $answer tare stat -o denied.json stat_work regions 1000
  check_json denied.json '.scopes[0].counters | ([.["wall-time", "user-time", "system-time", "peak-rss",
    "task-clock", "context-switches", "page-faults"].status] | unique) == ["measured"]'
  check_json denied.json '.scopes[0].counters | [.["instructions", "cycles:u", "page-faults:u",
    "cpu-migrations"]] | all(.status == "unavailable" and .total == null and .reason != null)'
  check_json denied.json '[.findings[] | select(.id == "permission" or .id == "no-pmu")] | length == 1'
  check_json denied.json 'scope("touch").count == 5'
  [[ -n ${TARE_SANITIZE:-} ]] ||
    check_json denied.json '.scopes[0].counters["page-faults"].total | near(6150; 150)'
done
check_status 0 stat_denied eperm tare stat -x, -e cycles true
check_text err '^<not counted>,,cycles,'
check_status 0 stat_denied enosys tare stat -x, -e cycles true
check_text err '^<not supported>,,cycles,'
check_status 125 stat_denied eperm tare stat -p $$ -e cycles

[[ -z ${TARE_SANITIZE:-} ]] || exit 0
[[ $(id -u) == 0 && $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] ||
  skip "the rest needs root and perf_event_paranoid 2; the other checks passed"
cp -P "$TARE" "$TARE_BUILD/programs/stat_work" "$TARE_BUILD"/libtare.so* .
chmod 777 .
as_nobody() {
  LD_LIBRARY_PATH=. setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}
check_status 0 as_nobody ./tare stat -o user.json ./stat_work regions 1000
check_json user.json '.scopes[0].counters | (.["page-faults:u"].total | near(6150; 150)) and
  .["page-faults:k"].status == "unavailable" and .["page-faults"].total == null and
  .["context-switches"].status == "measured"'
check_json user.json 'finding("user-only") and (finding("permission") | not)'
check_json user.json 'scope("touch").counters["page-faults:u"].total == 5000'
check_status 0 as_nobody ./tare stat -e page-faults,context-switches -o named.json sleep 0.01
check_json named.json 'finding("user-only") and (.scopes[0].counters | has("page-faults:u") and
  (has("page-faults") | not) and .["context-switches"].total >= 1)'
check_status 125 as_nobody ./tare stat -a true
check_text err 'paranoid'

# The kernel stops counting a program that its user may not read. That is no count of zero.
install -m 711 "$(type -P true)" secret
check_status 0 as_nobody ./tare stat -e page-faults:u -o secret.json ./secret
check_json secret.json '.scopes[0].counters["page-faults:u"].status == "unavailable"'
install -m 711 stat_work secret_work
check_status 0 as_nobody ./tare stat -e page-faults:u -o part.json sh -c './stat_work spin 20; ./secret_work spin 300'
check_json part.json 'any(.findings[]; .id == "permission" and .severity == "warning")'
