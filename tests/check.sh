# shellcheck shell=bash
# Sourced by script tests. Puts tare and the test programs on PATH and moves to an empty folder.
set -euo pipefail
PATH=$TARE_BUILD/bin:$TARE_BUILD/programs:$PATH
scratch=$(mktemp -d)

# is_sound PATH...: no profile or report there broke an invariant, unless the test set out to.
is_sound() {
  [[ -n ${inconsistent_on_purpose:-} ]] ||
    ! grep -rsI -m1 -E '"id": ?"inconsistent", ?"severity": ?"warning"|warning\[inconsistent\]' "$@" >&2
}

finish() {
  local status=$?
  is_sound "$scratch" || status=1
  rm -rf "$scratch"
  exit $status
}
trap finish EXIT
cd "$scratch"

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# Only for what the machine lacks, and never on tare's word.
skip() {
  echo "SKIP: $*"
  exit 77
}

# need_counting user|kernel|cpu: skips unless the kernel allows it.
need_counting() {
  machine_counts "$1" || case $? in
  1) skip "perf events are not allowed here for: $1" ;;
  *) fail "machine_counts $1" ;;
  esac
}

# check_json FILE FILTER: the jq filter gives true. It may use scope("name"), finding("id") and
# near(value; tolerance).
check_json() {
  local helpers='
    def scope($name): first(.scopes[] | select(.name == $name));
    def finding($id): any(.findings[]; .id == $id);
    def near($value; $tolerance): type == "number" and (. - $value | fabs) <= $tolerance;'
  [[ ! -f $1 ]] || is_sound "$1" || fail "$1 breaks an invariant"
  [[ $(jq "$helpers $2" "$1") == true ]] && return
  jq -c 'del(.. | .histogram?, .calls?)' "$1" | cut -c1-6000 >&2 || true
  fail "$1: $2"
}

# check_text FILE PATTERN: some line matches the extended regular expression.
check_text() {
  LC_ALL=C.UTF-8 grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/: $(head -c 4000 "$1")"
}

# check_status STATUS COMMAND...: leaves the command's output in the files out and err.
check_status() {
  local expected=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  [[ $status == "$expected" ]] || fail "$* gave status $status, not $expected: $(head -c 4000 err)"
  is_sound out err || fail "$* broke an invariant"
}
