// A region's slowest calls, how they differ from its median call, and the way to the timeline.

/** The counter that ranks its calls, and the worst one's value. @param {Scope} scope */
function slowestOf({ slowest, counters, count = 0 }) {
    const [counter] = counters.values();
    const value =
        count > 1 && counter && slowest?.length
            ? rowValue(slowest[0].values, counter.key)
            : undefined;
    return value === undefined
        ? undefined
        : { counter, value, excess: value - (counter.median ?? value) };
}

/** @param {Scope} scope @param {Timeline} [timeline] @returns {Column<SlowCall>[]} */
function slowCallColumns(scope, timeline) {
    const calls = scope.slowest ?? [];
    const [lead, ...others] = availableIn([scope.counters]).map((counter) => ({
        ...gaugeColumn(
            counter.key,
            calls,
            () => counter,
            (call) => rowValue(call.values, counter.key),
        ),
        note:
            counter.median !== undefined && `median ${formatNumber(counter.median, counter.unit)}`,
    }));
    const start = (/** @type {number} */ time, /** @type {SlowCall} */ call) => {
        if (!timeline) return formatTime(time, scope.clock);
        const link = button(
            `${formatTime(time, scope.clock)} ›`,
            () => timeline.reveal(scope, call),
            "Show it on the timeline",
        );
        return Object.assign(link, { className: "link" });
    };
    return [
        numberColumn("call", (call) => call.number),
        lead,
        numberColumn("starts at", (call) => call.start, start),
        { title: "tag", value: (call) => call.tag?.toString() },
        nameColumn("against a median call", (call) => call.differences || undefined),
        numberColumn("items", (call) => call.items),
        ...others,
        nameColumn("on", (call) => call.track),
    ];
}

/** @param {Profile} profile @param {Timeline[]} timelines */
function slowestSection({ scopes }, timelines) {
    const excess = (/** @type {Scope} */ scope) => slowestOf(scope)?.excess ?? 0;
    const regions = scopes.filter(slowestOf).sort((a, b) => excess(b) - excess(a));
    if (!regions.length) return undefined;
    const table = new Table(regions[0].slowest ?? [], []);
    const extent = note();
    const region = chooser(
        "Region",
        regions,
        (scope) => {
            const calls = scope.slowest ?? [];
            const isSampled = slowestOf(scope)?.counter.status === "estimated";
            table.replace(
                calls,
                slowCallColumns(
                    scope,
                    timelines.find((timeline) => timeline.scopes.includes(scope)),
                ),
            );
            const whole = formatCount(scope.count ?? 0, "call");
            const among = isSampled ? `those that were measured, among ${whole}` : whole;
            fill(extent, [
                calls.length === scope.count
                    ? `All ${whole}.`
                    : `The ${calls.length} slowest of ${among}.`,
            ]);
        },
        namerOf(regions),
    );
    const made = section("Slowest calls", [region], card("", [], table.element, extent));
    made.tabIndex = -1;
    const show = (/** @type {Scope} */ scope) => {
        region.pick(scope);
        made.scrollIntoView();
        made.focus({ preventScroll: true });
    };
    return { element: made, show };
}
