#!/usr/bin/env bash
# TARE_BEGIN_ALL counts threads that existed, started and ended, and gives each one's share.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
need_counting kernel

# The four workers touch 200, 400, 600 and 800 pages in each of five calls. A new thread adds a few.
shares='def shares($name): [scope($name).threads[].totals["page-faults"] // empty | . / 200 | round | select(. > 0)] | sort;
  def faults($name): scope($name).counters["page-faults"];'
check_all() {
  check_json profile.json "$shares (faults(\"all\") | .covers == \"process\" and .status == \"measured\"
    and (.total | near($1 + 100; 100))) and (finding(\"other-threads\") | not) and ($2)"
}

for run in env "tare stat -o profile.json env -u TARE_OUTPUT"; do
  $run threads_cases existing 8 2>err
  check_all 11000 'shares("all") == [5, 5, 10, 15, 20] and faults("all").median == 2200
    and ([scope("all").threads[].totals["page-faults"]] | add) == faults("all").total'
  $run threads_cases come-and-stay 2>err
  check_all 10000 'shares("all") == [5, 10, 15, 20]'
  $run threads_cases come-and-go 2>err
  check_all 10000 'shares("all") | add == 50'
  $run threads_cases go 2>err
  check_all 10000 'shares("all") == ([range(5) | 1, 2, 3, 4] | sort)'
done

threads_cases nested
check_all 10000 'shares("all") == [5, 10, 15, 20] and (faults("outer").self | near(0; 40))
  and (faults("outer").total | near(10400; 100)) and (faults("plain") | .covers == "thread" and .self == null
  and (.total | near(320; 20))) and faults("own").total == 300'
threads_cases from-newcomer
check_all 10000 '(faults("outer").total | near(10100; 100))'
threads_cases unended
check_all 10000 'finding("unbalanced-region") and shares("all") == [5, 10, 15, 20]'
tare stat -o profile.json env -u TARE_OUTPUT threads_cases forks 2>err
check_all 10000 'faults("parent").total < 200'

# Without perf events, the kernel's accounts give the same.
TARE_READ=clock threads_cases existing
check_all 11000 'shares("all") == [5, 5, 10, 15, 20]'
(ulimit -n 32 && threads_cases existing 30)
check_all 11000 'finding("regions-dropped")'

threads_cases handle
check_json profile.json 'any(.findings[]; .id == "other-threads" and .severity == "warning")'
for run in env "tare stat -o profile.json env -u TARE_OUTPUT"; do
  $run threads_cases server 2>err
  check_json profile.json 'scope("request").count == 40 and (finding("other-threads") or finding("imbalance") | not)'
done
