# Completion for tare. Commands and options are read from its --help, so they always match it.

function __tare_events
    __fish_append , (tare list --names 2>/dev/null)
end

function __tare_add_options --argument-names subcommand
    set -l pattern '^  (?:-([A-Za-z]), |    )--([a-z0-9-]+)(?: ([A-Z]\S*))?(?: [A-Z]{2}\S*)? *(.*)'
    for line in (tare $subcommand --help | string replace -rf -- $pattern '$1|$2|$3|$4')
        set -l field (string split -m3 -- '|' $line)
        set -l option -l $field[2] -d $field[4]
        test -n $field[1]; and set -a option -s $field[1]
        switch $field[3]
            case ''
            case FORMAT
                set -a option -xa 'text markdown csv json html perfetto gbench callgrind folded'
            case WHEN
                set -a option -xa 'auto always never'
            case LEVEL
                set -a option -xa 'layer record engine'
            case EVENTS
                set -a option -xa '(__tare_events)'
            case '*'
                set -a option -r
        end
        complete -c tare -n "contains -- $subcommand (commandline -opc)[2]" $option
    end
end

complete -c tare -l help -d 'show the options'
complete -c tare -n __fish_use_subcommand -l version -d 'show the version'
for line in (tare --help | string replace -rf '^  ([a-z]+)  +(.*)' '$1|$2')
    set -l field (string split -m1 '|' $line)
    complete -c tare -n __fish_use_subcommand -fa $field[1] -d $field[2]
    __tare_add_options $field[1]
end
