# shellcheck shell=bash
# Loads local files in a browser whose own use of the network is off.

# need_browser chromium|firefox: skips without it. CHROMIUM and FIREFOX name other commands.
need_browser() {
    family=$1
    if [[ $family == chromium ]]; then browser=${CHROMIUM:-chromium}; else browser=${FIREFOX:-firefox-esr}; fi
    command -v "$browser" >/dev/null || skip "there is no $browser"
}

load_in_chromium() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update "--window-size=1280,900")
    # Chromium will not start as root with its sandbox.
    [[ $(id -u) != 0 ]] || flags+=(--no-sandbox)
    timeout 300 "$browser" "${flags[@]}" --user-data-dir="$2" --dump-dom "$1"
}

# A screenshot is what makes it leave once the page has loaded.
load_in_firefox() {
    printf 'user_pref("%s", %s);\n' browser.dom.window.dump.enabled true network.dns.disabled true \
        network.captive-portal-service.enabled false network.connectivity-service.enabled false \
        datareporting.policy.dataSubmissionEnabled false app.normandy.enabled false >"$2/user.js"
    HOME=$2 timeout 300 "$browser" --headless --no-remote --offline --profile "$2" \
        --window-size 1280,900 --screenshot "$2/page.png" "$1"
}

with_scripts() {
    cat "$1"
    echo '<script>'
    cat "${@:2}"
    echo '</script>'
}

# run_page PAGE SCRIPT: loads PAGE with SCRIPT added, and prints each line that it gives to report().
run_page() {
    with_scripts "$1" - "$2" >"$1.run.html" <<'END'
function report(line) {
    document.body.append(`\nreported: ${line}\n`);
    window.dump?.(`\nreported: ${line}\n`);
}
END
    "load_in_$family" "file://$PWD/$1.run.html" "$(mktemp -d -p "$PWD")" 2>"$1.log" |
        sed -n 's/^reported: //p' | grep . ||
        { echo "the script reported nothing: $(tail -n 5 "$1.log")" >&2; return 1; }
}
