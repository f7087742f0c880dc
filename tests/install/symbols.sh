#!/usr/bin/env bash
# The library exports what cmake/libtare.map lists and the public headers declare, and no more.
source "$TARE_SOURCE/tests/check.sh"

sed -n 's/^ *\(tare_[a-z0-9_]*\);$/\1/p' "$TARE_SOURCE/cmake/libtare.map" | sort >listed
nm -D --defined-only --without-symbol-versions "$TARE_BUILD/libtare.so" | awk '$2 != "A" {print $3}' | sort >exported
cat "$TARE_SOURCE"/include/{,tare/}*.h | grep -v '^ *#' | tr '\n' ' ' |
    grep -oE 'TARE_API [^(;]*\(' | grep -oE 'tare_[a-z0-9_]*\($' | tr -d '(' | sort -u >declared
check_text listed '^tare_profile_fetch$'
diff listed exported || fail "libtare.map (<) and libtare.so (>) differ"
diff listed declared || fail "libtare.map (<) and the headers (>) differ"

# A program records each name's node when it is linked, so a released node neither gains nor loses one.
check_released() {
    [ "$(nm -D --defined-only "$TARE_BUILD/libtare.so" | awk '{print $3}' | grep "@@$1\$" | LC_ALL=C sort | cksum)" = "$2" ] ||
        fail "$1 is released: put new names in the newest node of libtare.map"
}
check_released TARE_0.1 '1947394854 746'

for symbol in $(grep -v '_$' listed | xargs); do
    grep -qw "$symbol" "$TARE_SOURCE"/man/*.3.scd || fail "no manual page has $symbol"
done

# A static library cannot hide its names, so all need the prefix. The compiler's own have a dot or underscore.
! nm -g --defined-only "$TARE_BUILD/libtare.a" | awk 'NF == 3 {print $3}' | grep -vE '^(tare_|_)|\.' ||
    fail "libtare.a has names outside tare_"

readelf -d "$TARE_BUILD/libtare.so" >dynamic
check_text dynamic 'soname: \[libtare\.so\.0\]'
! grep NEEDED dynamic | grep -vE 'lib(jansson|c|m|dl|pthread|rt)\.so|ld-linux' || fail "libtare needs more than Jansson"
