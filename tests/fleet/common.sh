# shellcheck shell=bash
# Checks of a profile against truth.json, which each run of `fleet` leaves.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
need_counting kernel

# holds FILE FILTER: as check_json, with these besides.
#   command, step        the scopes of the command and of fleet_work's region
#   $truth               its rates and metrics, and the rounds that the command ran
#   true_count($u; $k)   what a counter should read after so many rounds in user and kernel mode
#   honest($u; $k)       each hardware counter of a scope has that, an interval around it, or nothing
#   nearly($u; $off)     some have a total, and each is that near the truth
#   right_metrics($off)  each that the machine's file lists is right, and no other has a value
holds() {
  # shellcheck disable=SC2016
  check_json "$1" "$(<truth.json)"' as $truth |
    def command: first(.scopes[] | select(.kind == "command"));
    def step: scope("step");
    def of_cores: .counters | map_values(select(.source == "hardware" and .covers != "socket"));
    def true_count($u; $k):
      ($truth.rates[.name | gsub(":[uk]$|#[0-9]+"; "") | ltrimstr("p_core.")] // 0) / 100 *
      {user: $u, kernel: $k, all: ($u + $k)}[.privilege];
    def honest($u; $k): of_cores | to_entries | all(.value + {name: .key} | true_count($u; $k) as $true |
      if .status == "unavailable" then .total == null and .reason != null
      elif .status == "estimated" then .low <= $true and $true <= .high
      else .total == $true and ($true > 0 or .privilege == "kernel") end);
    def honest: honest($truth.user; $truth.kernel);
    def nearly($u; $off): of_cores | any(.total) and (to_entries | all(.value + {name: .key} |
      true_count($u; 0) as $true | .total == null or $true > 0 and (.total | near($true; $true * $off))));
    def all_are($status): of_cores | length > 0 and all(.status == $status);
    def right_metrics($off): .metrics | del(.ghz, .["cpus-used"], .exec, .freq) |
      with_entries(select(.value.value and (.key | test(":|power$|width$") | not)) | .value |= .value) |
      keys == ($truth.metrics | keys) and
      all(to_entries[]; $truth.metrics[.key] as $true | .value | near($true; $true * $off));
    '"$2"
}
