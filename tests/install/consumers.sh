#!/usr/bin/env bash
# Installs outside the checkout, moves the tree, and builds a program in each way that users do.
source "$TARE_SOURCE/tests/check.sh"
unset LD_LIBRARY_PATH MAKEFLAGS
command -v clang++ >/dev/null || skip "there is no clang"
consumer=$TARE_SOURCE/tests/install/consumer
strict=(-Wall -Wextra -Wpedantic -Werror)

cmake --install "$TARE_BUILD" --prefix "$PWD/first" >/dev/null
mv first prefix
prefix=$PWD/prefix
PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name tare.pc)")
export PKG_CONFIG_PATH
read -ra include_flags < <(pkg-config --cflags tare)
read -ra shared_flags < <(pkg-config --cflags --libs tare)
read -ra static_flags < <(pkg-config --static --cflags --libs tare)
read -ra pie_flags < <(pkg-config --static --cflags --libs tare-static)
[[ "tare $(pkg-config --modversion tare)" == "$(prefix/bin/tare --version)" ]] || fail "the versions differ"
! grep -rF -e "$TARE_SOURCE" -e "$PWD/first" "$PKG_CONFIG_PATH"/../{cmake,pkgconfig} || fail "a path is fixed"

check_program() {
    rm -f regions.json
    TARE_OUTPUT=regions.json "$1" last
    check_json regions.json '[.scopes[] | select(.kind == "region") | [.name, .count]] | sort ==
        [["inner", 3], ["last", 1], ["outer", 1]]'
}

# check_project LANGUAGE SETTING
check_project() {
    { cmake -S "$consumer" -B project "-DLANGUAGE=$1" "$2" && cmake --build project -j2; } >log 2>&1 ||
        fail "$CC, $*: $(tail -n 30 log)"
    check_program project/shared
    check_program project/static
}

git init -qb main repository
cp -R "$TARE_SOURCE"/{CMakeLists.txt,LICENSE,cmake,include,src} repository
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm snapshot

for pair in gcc:g++ clang:clang++; do
    export CC=${pair%:*} CXX=${pair#*:}
    for command in "$CC -x c -std=c11" "$CXX -x c++ -std=c++11"; do
        read -ra compile <<<"$command ${strict[*]}"
        "${compile[@]}" "$consumer/app.c" "${shared_flags[@]}" -o app
        check_program ./app
        "${compile[@]}" "$consumer/app.c" -static "${static_flags[@]}" -o app 2>log || fail "$(<log)"
        check_program ./app
        "${compile[@]}" "$consumer/app.c" -fPIE -static-pie "${pie_flags[@]}" -o app 2>log || fail "$(<log)"
        check_program ./app

        "${compile[@]}" "$consumer/app.c" -DTARE_DISABLE "${include_flags[@]}" -o app
        ./app
        ! nm app | grep tare_ || fail "TARE_DISABLE leaves symbols"

        for header in prefix/include/tare/{api,counters,device,profile}.h; do
            echo "#include <${header#prefix/include/}>
                  int main(void) { return 0; }" | "${compile[@]}" "${include_flags[@]}" -fsyntax-only -
        done
    done

    for language in C CXX; do
        check_project $language "-DCMAKE_PREFIX_PATH=$prefix"
        rm -r project
    done
    for language in CXX C; do
        check_project $language "-DREPOSITORY=file://$PWD/repository"
    done
    cmake --install project --prefix "$PWD/theirs" >/dev/null
    [[ ! -e theirs ]] || fail "a project that fetches tare installs it too: $(find theirs -type f)"
    rm -rf project
done

"$CC" "$consumer/app.c" "${shared_flags[@]}" -o app
prefix/bin/tare stat -o run.json -- ./app 2>/dev/null
check_json run.json 'scope("inner").count == 3'
