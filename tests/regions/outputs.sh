#!/usr/bin/env bash
# Processes that share TARE_OUTPUT keep their profiles, and a later run replaces the file.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

calls() {
  jq -s "[.[].scopes[] | select(.name == \"$2\").count] | add" "$1"/*
}

mkdir again job ranks plugin
for _ in 1 2 3; do TARE_OUTPUT=again/p.json regions_cases pages 3; done
[[ $(ls -A again) == p.json ]] || fail "separate runs left $(ls -A again)"

TARE_OUTPUT=job/p.json bash -c 'for _ in {1..10}; do regions_cases pages 3 & regions_cases pages 3; done; wait'
[[ $(calls job pages) == 100 ]] || fail "$(calls job pages) calls of 100 are kept"
check_json job/p.json 'finding("shared-output")'

TARE_OUTPUT=ranks/%r.json SLURM_PROCID=0 PMI_RANK=7 regions_cases pages 3
check_json ranks/7.json 'scope("pages").threads[0].rank == 7'

[[ -z $TARE_SANITIZE ]] || exit 0
TARE_OUTPUT=plugin/p.json regions_plugin_host "$TARE_BUILD/programs/regions_plugin_tare_static.so"
[[ $(calls plugin plugin) == 6 ]] || fail "$(calls plugin plugin) calls of 6 are kept"
