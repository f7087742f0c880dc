# shellcheck shell=bash
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
export TARE_OUTPUT=profile.json

# A jq filter for a region's page faults, which are named page-faults:u where that is all one may have.
faults() {
  echo "(scope(\"$1\").counters | .[\"page-faults\"] // .[\"page-faults:u\"])"
}

# A sanitizer's own faults land in regions.
check_faults() {
  [[ -n $TARE_SANITIZE ]] || check_json "${3:-profile.json}" "$(faults "$1") | $2"
}

# Runs a program as nobody if we are root, from copies that nobody can read.
unprivileged() {
  cp -Lu "$(type -P "$1")" "$TARE_BUILD/libtare.so.0" .
  chmod 777 .
  rm -f profile.json
  local as=()
  ((EUID)) || as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  LD_LIBRARY_PATH=$PWD "${as[@]}" "./$1" "${@:2}"
}

# check_functions FILE SLACK: the counts of functions.c. An unoptimized call of a function may
# take SLACK instructions more than the calibrated one.
check_functions() {
  # shellcheck disable=SC2016
  check_json "$1" 'def mean($name): scope($name).counters["instructions:u"].mean;
    all(({empty: 0, leaf: 101, macro: 201, outer: 1303, begun: 301, ended: 301} | to_entries[]) as $known
        | mean($known.key) | near($known.value; 2 + 3 * '"$2"'); .)
    and (scope("around").counters["instructions:u"].median | near(2020; 4 + 40 * '"$2"'))
    and [.scopes[] | select(.kind == "region").count] == [200, 200, 200, 200, 200, 200, 9, 180]'
}

# check_notes FILE: the counts of 'regions_slow counted', from which items and tags come off whole.
check_notes() {
  # shellcheck disable=SC2016
  check_json "$1" 'def counts($name): scope($name).counters["instructions:u"];
    all(counts("batch").median, counts("batch").mean; near(1304; 4)) and (counts("row").mean | near(201; 2))
    and scope("batch").details.items == 9000 and scope("row").details.items == 300
    and (counts("rare").median as $usual | first(scope("rare").slowest[] | select(.tag == 1042)) | .number == 43
         and (.values["instructions:u"] - $usual | near(20001; 4)))'
  tare report "$1" >report.txt
  grep -Eq 'rare +(43 +)?1042 +[0-9]' report.txt || fail "no slow call in: $(<report.txt)"
}
