# shellcheck shell=bash
# shellcheck disable=SC2016 # these are jq's variables

# profile FILE JQ: writes a profile whose scopes JQ lists. A parent is named by its place, from 1.
profile() {
  jq -n '
    def count($event; $mean): {event: $event, privilege: "user", covers: "process",
      source: "hardware", status: "measured", unit: "count", total: $mean, mean: $mean};
    def instructions($mean): {"instructions:u": count("instructions"; $mean)};
    def wall($samples): {"wall-time": (count("wall-time"; $samples | add / length) + {privilege: "all",
      source: "clock", unit: "ns", samples: $samples, total: ($samples | add),
      stddev: ($samples | (add / length) as $mean | map(. - $mean | . * .) | add / (length - 1) | sqrt)})};
    def command($name; $counters): {parent: null, kind: "command", name: $name, count: 1, counters: $counters};
    def region($parent; $name; $calls; $mean): {parent: $parent, kind: "region", name: $name, count: $calls,
      counters: (instructions($mean) | .[].total *= $calls)};
    {tare: 1, host: {cpu: "Model A"}, findings: [],
     scopes: (['"$2"'] | to_entries | map(.value + {id: (.key + 1)}))}' >"$1"
}

# For check_json: the comparisons, each with its scope's name.
# shellcheck disable=SC2034
named='. as $profile | [.comparisons[] | .name = $profile.scopes[.scope - 1].name]'
