#!/usr/bin/env bash
# perf's rows, cgroups and --control on an exact PMU.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  both() {
    options=$1 name=$(echo "$1" | tr -d " "); shift
    for tool in perf tare; do $tool stat -e instructions:u,cycles:u $options "$@" 2>./$name.$tool; done
  }
  mount -t cgroup2 none /sys/fs/cgroup
  mkdir /sys/fs/cgroup/one /sys/fs/cgroup/two
  echo +pids >/sys/fs/cgroup/cgroup.subtree_control # until then, none has the perf_event controller
  in_cgroups="stat_work spin 3; echo \$\$ >/sys/fs/cgroup/one/cgroup.procs; stat_work spin 10
    echo \$\$ >/sys/fs/cgroup/two/cgroup.procs; stat_work spin 20"
  for format in -x, -j; do
    for mode in "" -r2 -I5000 -a "-a -A -I5000" "-a --per-core -r2" "-a --per-socket"; do
      both "$format $mode" stat_work spin 5
    done
    both "$format -a -G one,two" sh -c "$in_cgroups"
  done
  tare stat -a -e instructions:u,instructions:u -G one,two -e instructions:u -o cgroups.json \
    sh -c "$in_cgroups" 2>cgroups.txt
  tare stat -a -G three true 2>absent.txt
  mkfifo /tmp/ctl /tmp/ack
  tare stat -D -1 --control fifo:/tmp/ctl,/tmp/ack -e instructions:u -o control.json sh -c "
    stat_work spin 7; echo enable >/tmp/ctl; read a </tmp/ack
    stat_work spin 20; echo disable >/tmp/ctl; read a </tmp/ack; stat_work spin 7" 2>control.txt
  tare stat -D 10-20,30-50 -e instructions -o ranges.json stat_work spin 70 2>ranges.txt
'
python3 "$TARE_SOURCE/tests/launch/like_perf.py" instructions:u 0.01 ./*.perf
check_json cgroups.json '[.scopes[] | [.name, (.counters["instructions:u"].total / 1e6 | floor)]] |
  .[:2] == [["cgroup one", 10], ["cgroup two", 20]] and .[2][0] == "all CPUs" and (.[2][1] | near(34; 1))'
check_text absent.txt 'cannot open the cgroup /sys/fs/cgroup/three'
check_json control.json '.scopes[0].counters["instructions:u"].total | near(20.25e6; 0.25e6)'
# A nanosecond is an instruction here.
check_json ranges.json '.scopes[0].counters | (.["wall-time"].total | near(30e6; 3e6)) and
  (.instructions.total / .["wall-time"].total | near(1; 0.03))'
