# shellcheck shell=bash
# Checks of how long and wide a report is. Source tests/check.sh first.
export LC_ALL=C.UTF-8 COLUMNS=100

# A loaded machine raises warnings, which take the room that they need.
lines_but_warnings() {
  awk '!/^  / { in_warning = /^(- \*\*)?warning/ } !in_warning' | wc -l
}

# check_screen PROFILE: its report of ten_regions.c fits a screen, and no width is exceeded.
check_screen() {
  tare report "$1" >screen
  (($(lines_but_warnings <screen) <= 40)) || fail "over 40 lines: $(<screen)"
  for region in load request parse query plan execute scan sort render save; do
    check_text screen "^ +([a-z/]+/)?$region +[0-9~]"
  done
  check_text screen '^  -v shows more: '
  check_widths "$1"
}

check_widths() {
  for width in 60 80 100 160; do
    for option in '' -v; do
      COLUMNS=$width tare report $option "$1" >wide
      (($(wc -L <wide) <= width)) || fail "over $width columns: $(<wide)"
    done
    ! grep -e '-v shows' wide || fail "-v left something out of $1"
  done
}

# check_comment PROFILE PATTERN...: all are in the 15 lines before the fold.
check_comment() {
  tare report "$1" --format markdown >comment.md
  sed '/^<details>/q' comment.md >top.md
  (($(lines_but_warnings <top.md) <= 15)) || fail "over 15 lines: $(<top.md)"
  [[ $(grep -c '^<details>' comment.md) == 1 && $(tail -n 1 comment.md) == '</details>' ]] ||
    fail "not folded: $(<comment.md)"
  for pattern in "${@:2}"; do check_text top.md "$pattern"; done
}
