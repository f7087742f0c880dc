#!/usr/bin/env bash
# What a region costs from Python, with the default events.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$TARE_SOURCE"/{bindings,include} "$scratch"
/usr/bin/python3 -m pip --quiet install --no-index --no-build-isolation --root-user-action ignore \
    --target "$scratch/package" "$scratch/bindings/python"
PYTHONPATH=$scratch/package TARE_OUTPUT=/dev/null /usr/bin/python3 "$TARE_SOURCE/bench/bindings/regions.py"
