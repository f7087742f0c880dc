# shellcheck shell=bash
# Completion for tare. Commands and options are read from its --help, so they always match it.

# Prints "SHORT|LONG|VALUE" for each option of a subcommand.
_tare_options() {
    "$1" "$2" --help 2>/dev/null |
        sed -nE 's/^  ((-[A-Za-z]), |    )(--[a-z0-9-]+)( ([A-Z][^ ]*))?.*/\2|\3|\5/p'
}

_tare_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# With no reply, bash offers file names.
_tare() {
    local tare=${1/#\~\//$HOME/} word=$2 previous=$3 subcommand=${COMP_WORDS[1]}
    local short long value options=--help i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _tare_offer -W "$("$tare" --help | awk '/^  [a-z]+  / {print $1}') --help --version" -- "$word"
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        [[ $subcommand != stat || $previous != -- ]] || _tare_offer -c -- "$word"
        return
    done

    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    while IFS='|' read -r short long value; do
        [[ $long == --help ]] || options+=" $long"
        options+=" $short"
        [[ -n $value && ($previous == "$long" || $previous == "${short:-$long}") ]] || continue
        case $value in
        FORMAT) _tare_offer -W 'text markdown csv json html perfetto gbench callgrind folded' -- "$word" ;;
        WHEN) _tare_offer -W 'auto always never' -- "$word" ;;
        LEVEL) _tare_offer -W 'layer record engine' -- "$word" ;;
        EVENTS)
            _tare_offer -P "${word%"${word##*,}"}" -W "$("$tare" list --names 2>/dev/null)" -- "${word##*,}"
            ;;
        esac
        return
    done < <(_tare_options "$tare" "$subcommand")

    if [[ $word == -* ]]; then
        _tare_offer -W "$options" -- "$word"
    elif [[ $subcommand == stat && -n $word && $word != */* ]]; then
        _tare_offer -c -- "$word"
    fi
}

complete -o default -F _tare tare
