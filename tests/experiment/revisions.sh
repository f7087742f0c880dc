#!/usr/bin/env bash
# tare compare --revs builds each revision apart, and leaves the repository as it was.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
export TMPDIR=$scratch/temporary GIT_CONFIG_GLOBAL=/dev/null GIT_COMMITTER_DATE=2020-01-02T03:04:05+01:00
mkdir "$TMPDIR"
git init -q -b main 'my project'
mkdir 'my project/sub'
cd 'my project/sub'
commit() {
  echo "$1" >steps
  git add -A ..
  git -c user.name=a -c user.email=a@example.org commit -qm "$1"
}
printf '%s\n' out err ignored >../.gitignore
touch deleted
commit 100000
commit 110000
echo 120000 >steps
rm deleted
touch untracked ignored
state() { git status --porcelain && git worktree list && git for-each-ref && ls && ls "$TMPDIR"; }
touch out err
before=$(state)
build='printf "#!/bin/sh\nexec compare_spin %s\n" "$(cat steps)" >app; chmod +x app'

check_status 0 tare compare --revs HEAD~,main,. -r 2 -o ../../three.json --build "$build" \
  --setup "echo \"\$PWD\" >>'$scratch/folders'; echo \$(cat steps; ls) >>'$scratch/seen'" ./app
[[ $(paste -sd, ../../seen) == '100000 app deleted steps,110000 app deleted steps,120000 app steps untracked' ]] ||
  fail "$(cat ../../seen)"
[[ $(awk '/\/sub$/ {print length}' ../../folders | uniq -c | awk '{print $1}') == 3 ]] || fail "$(cat ../../folders)"
check_json ../../three.json '[.scopes[].name] == ["./app @ HEAD~", "./app @ main", "./app @ working tree"]
  and (.scopes[0].details | .commit == "'"$(git rev-parse HEAD~)"'" and .commit_date == "2020-01-02T03:04:05+01:00")
  and .details.commit == "'"$(git rev-parse HEAD)"'" and (.details.date | test("^2...-..-..T"))'
check_text out "^1: ./app @ HEAD~ \($(git rev-parse --short=10 HEAD~)\) → 2: "

tare compare --revs HEAD~,HEAD -r 1 --format json 'true a' 'true b' >../../two.json
check_json ../../two.json '[.comparisons[] | [.baseline, .scope]] | unique == [[1, 2], [3, 4]]'

check_status 1 tare compare --revs HEAD~,HEAD --build 'echo broken >&2; grep -q 100000 steps' true
check_text err "in revision 'HEAD': --build .* failed"
check_text err '^  broken$'
check_status 1 tare compare --revs HEAD,. 'cat ignored'
check_text err 'full paths'
check_status 2 tare compare --revs HEAD,absent true
check_text err "no commit 'absent'"
check_status 143 tare compare --revs HEAD,. --build 'kill $(ps -o ppid= $PPID); sleep 60' true

if [[ -z $TARE_SANITIZE ]]; then
  check_status 1 tare compare --revs HEAD,. --build "$build" --simulate --fail-above instructions=1% ./app
  check_text err "gate failed: instructions:u \+[2-9]\.[0-9]% in './app @ working tree'"
  check_status 0 tare compare --revs HEAD,HEAD --build "$build" --simulate --fail-above instructions=0.01% ./app
fi

build='printf "#!/bin/sh\n%s exec bench_known --filter nops/more\n" "$(grep -q ^12 steps && echo MORE=1)" >b; chmod +x b'
check_status 0 tare compare --revs HEAD,. --build "$build" --bench -d 5 --format json ./b
check_json out '[.scopes[] | .details.revision // .name] == ["HEAD", ".", "nops/more", "nops/more"]'
if [[ -z $TARE_SANITIZE ]]; then
  check_status 1 tare compare --revs HEAD,. --build "$build" --bench --simulate --fail-above instructions=0.5% ./b
  check_text out '^  nops/more +102 +103 .* more$'
fi
[[ $(state) == "$before" ]] || fail "the repository changed: $(state)"

cd "$TMPDIR"
GIT_CEILING_DIRECTORIES=$scratch check_status 2 tare compare --revs a,b true
check_text err 'needs git and a repository'
