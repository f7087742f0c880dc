#!/usr/bin/env bash
# Every link between the manual's pages leads to a file, and to a heading in it.
source "$TARE_SOURCE/tests/check.sh"

anchors() {
    sed -n '/^```/,/^```/d; s/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

for page in "$TARE_SOURCE"/{README.md,docs/*.md,engine/README.md}; do
    while IFS='#' read -r file anchor; do
        target=${file:+$(dirname "$page")/}${file:-$page}
        if [[ ! -e $target ]] || { [[ -n $anchor ]] && ! grep -qxF -- "$anchor" < <(anchors "$target"); }; then
            echo "$page: $file#$anchor" >>broken
        fi
    done < <(grep -oP '`[^`]*`(*SKIP)(*F)|\]\(\K(?!https?:)[^)]+' "$page")
done
[[ ! -e broken ]] || fail "$(<broken)"
for page in "$TARE_SOURCE"/docs/*.md; do check_text "$TARE_SOURCE/README.md" "\(docs/${page##*/}[)#]"; done
