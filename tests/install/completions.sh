#!/usr/bin/env bash
# Each shell completes every subcommand and every option of --help, and the manual has them too.
source "$TARE_SOURCE/tests/check.sh"
completions=$TARE_SOURCE/completions
export HOME=$PWD

offer_bash() (
    source "$completions/tare.bash"
    read -ra COMP_WORDS <<<"$1"
    [[ $1 != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _tare tare "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}"
)

offer_zsh() {
    cp "$completions/tare.zsh" _tare
    timeout 60 zsh -f "$TARE_SOURCE/tests/install/complete.zsh" "$PWD" "$1"
}

offer_fish() {
    fish -c 'source $argv[1]; complete -C $argv[2]' "$completions/tare.fish" "$1" | cut -f1
}

# check_offers LINE WORD...
check_offers() {
    for shell in bash zsh fish; do
        "offer_$shell" "$1" >offers
        for word in "${@:2}"; do
            grep -qxF -- "$word" offers || fail "after '$1', $shell does not offer $word: $(<offers)"
        done
    done
}

for shell in zsh fish; do command -v $shell >/dev/null || skip "there is no $shell"; done

subcommands=(stat compare report diff layout list doctor)
check_offers 'tare ' "${subcommands[@]}"
for subcommand in "${subcommands[@]}"; do
    mapfile -t options < <(tare "$subcommand" --help | grep -E '^ {1,8}-' | sed -E 's/^ +//; s/  .*//' |
        grep -oE -- '(^|, )--?[A-Za-z][a-z0-9-]*' | tr -d ', ')
    [[ ${#options[@]} -gt 0 ]] || fail "tare $subcommand --help has no options"
    check_offers "tare $subcommand -" "${options[@]}"
    for option in "${options[@]}"; do
        [[ $option == -h || $option == --help ]] || check_text "$TARE_SOURCE/man/tare-$subcommand.1.scd" "\\*$option\\*"
    done
    check_text "$TARE_SOURCE/man/tare.1.scd" "tare-$subcommand"
done
check_offers 'tare report --format ' text markdown csv json html perfetto callgrind folded
check_offers 'tare stat --color n' never
check_offers 'tare stat -e wall-' wall-time
