#compdef tare
# Completion for tare. Commands and options are read from its --help, so they always match it.

local tare=${~words[1]} short long value summary action
local -a commands specs events

if ((CURRENT == 2)); then
    commands=(${(f)"$($tare --help | sed -nE 's/^  ([a-z]+)  +(.*)/\1:\2/p')"})
    _describe command commands -- '(--help --version)'
    return
fi

shift words
((CURRENT--))
$tare $words[1] --help 2>/dev/null |
    sed -nE 's/^  ((-[A-Za-z]), |    )(--[a-z0-9-]+)( ([A-Z][^ ]*))?( [A-Z]{2}[^ ]*)? *(.*)/\2|\3|\5|\7/p' |
    while IFS='|' read -r short long value summary; do
        case $value in
        FORMAT) action='(text markdown csv json html perfetto gbench callgrind folded)' ;;
        WHEN) action='(auto always never)' ;;
        LEVEL) action='(layer record engine)' ;;
        EVENTS) action='{events=($($tare list --names)); _sequence compadd - $events}' ;;
        *) action=_files ;;
        esac
        summary="[${summary//[][]/}]${value:+:${value//:/}:$action}"
        specs+=("*$long${value:+=}$summary" ${short:+"*$short${value:++}$summary"})
    done
[[ $specs == *'*--help['* ]] || specs+=('--help[show the options]')

if [[ $words[1] == stat ]]; then
    _arguments -S -s $specs '*::command:_normal'
else
    _arguments -S -s $specs '*:file:_files'
fi
