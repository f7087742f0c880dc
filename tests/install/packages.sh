#!/usr/bin/env bash
# The Debian package and the tarball hold all that a user needs, and the command in them runs.
source "$TARE_SOURCE/tests/check.sh"
command -v dpkg-shlibdeps >/dev/null || skip "there is no dpkg-shlibdeps"

cpack --config "$TARE_BUILD/CPackConfig.cmake" -G 'DEB;TGZ' -B packages >log 2>&1 || fail "$(<log)"
dpkg-deb -x packages/tare_*.deb deb
mkdir tarball
tar -xf packages/tare-*.tar.gz -C tarball --strip-components 1

for tree in deb/usr tarball; do
    find $tree >files
    for file in include/tare.h libtare.a libtare.so libtare.so.0 tare.pc tare-config.cmake man1/tare.1 \
        bash-completion/completions/tare site-functions/_tare tare.fish doc/tare/LICENSE \
        docs/building.md tare/profile.schema.json firmware/src/bare/regions.c; do
        check_text files "/$file\$"
    done
    for command in $(tare --help | awk '/^  [a-z]+  / {print $1}'); do
        check_text files "/man1/tare-$command.1\$"
    done
    $tree/bin/tare stat -o run.json -- true 2>/dev/null
    check_json run.json '.scopes[0].name == "true"'

    # The engine is found from the command's place, and opens no file of Valgrind's.
    [[ -x $TARE_BUILD/libexec/tare/tare-engine ]] || continue
    check_text files '/doc/tare/ENGINE.md$'
    mv $tree 'moved 100%'
    check_status 0 strace -f -e trace=%file -o opened \
        'moved 100%/bin/tare' stat --simulate --functions -o simulated.json -- sh -c /bin/true
    check_json simulated.json '.scopes[0].counters["instructions:u"] | .status == "measured" and .total > 50000'
    check_text opened 'execve.*/moved 100%/.*/tare-engine"'
    ! grep -i '"/usr/[^"]*valgrind' opened || fail "the engine needs an installed Valgrind"
    rm -r 'moved 100%'
done

dpkg-deb -f packages/tare_*.deb Depends >depends
for package in libjansson4 libpfm4 libcsv3 libyajl2 libelf1 zlib1g; do check_text depends "\\b$package"; done
