#!/usr/bin/env bash
# A million probes make no system call, but for those that follow a context switch.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
[[ -z $TARE_SANITIZE ]] || skip "a sanitizer makes system calls of its own"
strace -o /dev/null true || skip "strace cannot run here"
regions_cases pages 1
need_counting user
export TARE_EVENTS=task-clock,page-faults,context-switches

strace -o few regions_cases empties 1000
strace -o many regions_cases empties 501000
check_json profile.json 'scope("empty").count == 501000'

# Catching up after a switch is these three calls. Under strace it takes three tries, as each call
# is itself a switch.
catching_up='^(getrusage\(RUSAGE_THREAD|ioctl\([0-9]+, PERF_EVENT_IOC_ID|read\([0-9]+, .*, 16\) += 16)'
# The report's memory and length vary.
others() { grep -Ev "$catching_up" "$1" | grep -Evc '^(write|brk|mmap|munmap|mprotect|sysinfo)\('; }
[[ $(others many) == "$(others few)" ]] || fail "$(diff <(cut -d'(' -f1 few) <(cut -d'(' -f1 many) | sort | uniq -c)"
# There are 3,906 more drains of the log. Only a switch, a few in each millisecond, may cost calls.
(($(wc -l <many) - $(wc -l <few) < 3000)) || fail "$(wc -l few many)"
