# shellcheck shell=bash
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -x $TARE_BUILD/libexec/tare/tare-engine ]] || pkg-config --exists 'valgrind >= 3.18' ||
  skip "Valgrind's development files are not installed"
ulimit -c 0
export TMPDIR=$PWD/100%q
mkdir "$TMPDIR"

# build OUTPUT SOURCE [FLAGS...]: built here because Valgrind cannot run sanitized programs.
build() {
  gcc -O2 -D_GNU_SOURCE -pthread -o "$1" "$TARE_SOURCE/tests/simulate/$2" "${@:3}"
}

# simulate FILE ARGUMENTS...
simulate() {
  check_status 0 tare stat --simulate -o "$@"
}

check_no_litter() {
  [[ -z $(ls -A "$TMPDIR") ]] || fail "files were left: $(ls -R "$TMPDIR")"
}
