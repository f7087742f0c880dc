# shellcheck shell=bash
# run_page PAGE SCRIPT: loads PAGE in Chromium with SCRIPT added, and prints what that script puts
# in document.body.dataset.result. CHROMIUM names another browser command.
browser=${CHROMIUM:-chromium}
if ! command -v "$browser" >/dev/null; then
    echo "SKIP: there is no $browser"
    exit 77
fi

run_page() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update "--window-size=1280,900")
    # Chromium will not start as root with its sandbox.
    [[ $(id -u) != 0 ]] || flags+=(--no-sandbox)
    { cat "$1"; echo '<script>'; cat "$2"; echo '</script>'; } >"$1.run.html"
    timeout 300 "$browser" "${flags[@]}" --user-data-dir="$(mktemp -d -p "$PWD")" \
        --dump-dom "file://$PWD/$1.run.html" 2>"$1.log" |
        sed -n 's/^<body data-result="\([^"]*\)".*/\1/p' | sed 's/&quot;/"/g' | grep . ||
        { echo "the script gave no result: $(tail -n 5 "$1.log")" >&2; return 1; }
}
