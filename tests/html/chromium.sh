#!/usr/bin/env bash
# shellcheck source=tests/html/pages.sh
source "$TARE_SOURCE/tests/html/pages.sh" chromium
