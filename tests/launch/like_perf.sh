#!/usr/bin/env bash
# What parses the rows of perf stat -x and -j parses ours.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "a sanitizer adds faults of its own"
command -v perf >/dev/null || skip "there is no perf"
need_counting cpu

both() {
  local name=${1// /}
  for tool in perf tare; do
    # shellcheck disable=SC2086
    $tool stat $1 -e page-faults:u,duration_time,task-clock "${@:2}" 2>"./$name.$tool"
  done
}

mkfifo requests replies
stat_work serve 1000 <requests >replies &
server=$!
exec 8>requests 9<replies
read -r _ <&9
for format in '-x,' -j; do
  for mode in '' -a '-a -A' '-a --per-core' '-a --per-socket'; do
    for how in '' -r2 -I5000; do
      both "$format $mode $how" stat_work faults 300
    done
  done
  both "$format --per-thread" -t $server sh -c 'echo >&8; read -r _ <&9'
done
check_text ./-x,--per-thread.tare "^stat_work-$server,10[0-9]{2},,page-faults:u,"
python3 "$TARE_SOURCE/tests/launch/like_perf.py" page-faults:u 0.05 ./*.perf
