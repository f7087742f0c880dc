#!/usr/bin/env bash
# The Python package, installed by pip from a git URL and from a wheel.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
python=/usr/bin/python3
$python -c 'import setuptools, wheel, pip' || skip "python3-pip is not installed"
need_counting user
pip=("$python" -m pip --quiet --disable-pip-version-check --no-cache-dir)
offline=(--no-index --no-build-isolation)

mkdir source
cp -R "$TARE_SOURCE"/{CMakeLists.txt,bindings,cmake,include,src} source
git -C source init -q
git -C source add .
git -C source -c user.name=test -c user.email=test@example.invalid commit -qm test
# This one builds libtare as well.
(unset TARE_BUILD && CFLAGS='-Wall -Wextra -Werror' "${pip[@]}" install "${offline[@]}" \
  --target from-git "git+file://$PWD/source#subdirectory=bindings/python") 2>err || fail "$(<err)"
"${pip[@]}" wheel "${offline[@]}" source/bindings/python
"${pip[@]}" install "${offline[@]}" --target from-wheel tare-*-abi3-*.whl 2>err || fail "$(<err)"
rm -rf source
[[ -e from-wheel/tare/py.typed && -e from-wheel/tare/_native.pyi ]] || fail "the package is not typed"

PYTHONPATH=from-git $python -c '
import tare
with tare.region("hello"): pass' 2>err
check_text err '^ +hello +1 '

echo '#include <tare.h>
void native(void) { TARE_SCOPE("native"); }' >native.c
cc -shared -fPIC native.c -I"$TARE_SOURCE/include" -L"$TARE_BUILD" -ltare -o native.so
export PYTHONPATH=from-wheel
check_status 0 env TARE_EVENTS=page-faults:u TARE_OUTPUT=/dev/null $python "$TARE_SOURCE/tests/bindings/package.py"
check_status 0 env TARE_REGIONS=off $python -c '
import tare
with tare.region("off"): pass
assert tare.profile()["scopes"] == []'
