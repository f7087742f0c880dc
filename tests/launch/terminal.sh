#!/usr/bin/env bash
# Commands that touch the terminal, or are stopped.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
python3 "$TARE_SOURCE/tests/launch/terminal.py"
