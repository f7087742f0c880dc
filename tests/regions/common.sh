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
