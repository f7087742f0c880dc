#!/usr/bin/env bash
# The commands of docs/recipes.md run as written, and show what it says they do.
source "$TARE_SOURCE/tests/check.sh"
command -v qemu-system-riscv32 >/dev/null || skip "there is no QEMU for RISC-V"
need_counting user

cmake --install "$TARE_BUILD" --prefix "$PWD/prefix" >/dev/null
PATH=$PWD/prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name tare.pc)")
export PKG_CONFIG_PATH COLUMNS=160
cp -R "$TARE_SOURCE/examples" .
cd examples/recipes

section() {
    sed -n "/^## $1/,/^## /p" "$TARE_SOURCE/docs/recipes.md"
}

# follow TITLE: leaves all that the recipe printed in `out`.
follow() {
    section "$1" | sed -n '/^```sh/,/^```/{/^```/d;p}' >commands
    bash -eo pipefail commands >out 2>&1 || fail "$1: $(<out)"
}

follow 'Find why a server'
check_text out 'calls of request: wall-time .* p99'
check_text out 'request +100 +100 .*\+4,00[0-9] page-faults'
check_text out 'request +200 .*(waiting|preempted) for'

follow 'Tune a function'
check_text out 'memchr.* less'

follow 'Profile a model'
check_text out 'CONV_2D'
check_text model.html 'CONV_2D'

follow 'Find a slow layer'
check_text out 'depthwise2 .* 73(,424|\.4k)'

# The job's steps, after the one that installs tare, on a branch with a tenth more work.
section 'Gate a pull request' | sed -n '/run: |/,/name:/{/:/d;p}' >compare-step
section 'Gate a pull request' | sed -n 's/^ *run: cat/cat/p' >summary-step
export GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=$PWD/summary.md
git init -q project
commit() {
    echo "void parse(void) { for (volatile int i = 0; i < $1; i++); } int main() { parse(); }" >app.c
    git add app.c
    git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm "$1"
}
cd project
commit 1000000
git update-ref refs/remotes/origin/main HEAD
commit 1100000
check_status 1 bash -e ../compare-step
bash -e ../summary-step
check_text ../summary.md 'parse.*\+10(\.0)?%'
