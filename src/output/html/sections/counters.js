// All that is known about one scope: its counters, metrics, threads and the split of its totals.

/** @type {SpreadKey[]} */
const SPREAD = ["mean", "stddev", "min", "median", "p99", "p999", "max"];
const BREAKDOWN = [
    ["regions", "c0"],
    ["probes", "c1"],
    ["outside", "rest"],
];
const TOP_DOWN = [
    ["retiring", "c2"],
    ["bad-speculation", "c6"],
    ["frontend-bound", "c4"],
    ["backend-bound", "c1"],
];

/** @param {Metric} metric */
function metricLabel(metric) {
    return element("span", "metric", metricNumber(metric, metric.value), ` ${metric.key}`);
}

/** The shares of the pipeline's slots, if it has all four. @param {Scope} scope */
function topDownOf({ metrics }) {
    const parts = TOP_DOWN.flatMap(([key, tone]) => {
        const metric = metrics.get(key);
        return metric?.value === undefined ? [] : { metric, tone, value: metric.value };
    });
    return parts.length === TOP_DOWN.length ? parts : [];
}

/** @param {Scope} scope */
function topDownBar(scope) {
    const parts = topDownOf(scope);
    const weakest = parts.find(({ metric }) => metric.status !== "measured") ?? parts[0];
    return (
        parts.length > 0 &&
        stack(
            weakest.metric,
            parts.map(({ metric, tone, value }) => [
                tone,
                value,
                `${metric.key} ${formatRatio(value, metric.unit)}`,
            ]),
        )
    );
}

/** @param {Scope} scope */
function topDownChart(scope) {
    const bar = topDownBar(scope);
    const parts = topDownOf(scope).map(({ metric, tone }) => swatch(tone, metricLabel(metric)));
    return (
        bar && element("div", "top-down", element("b", "", "Pipeline slots"), bar, factList(parts))
    );
}

/** By the key of the counter that they stand beside, or "". @param {Scope} scope */
function placedMetrics(scope) {
    const charted = topDownOf(scope).map(({ metric }) => metric);
    const metrics = availableIn([scope.metrics]).filter((metric) => !charted.includes(metric));
    return groupBy(metrics, ({ beside = "" }) => (scope.counters.has(beside) ? beside : ""));
}

/** @param {Scope} scope */
function counterTable(scope) {
    const repeated = (scope.count ?? 1) > 1;
    const metrics = placedMetrics(scope);
    /**
     * @type {(title: string, value: (counter: Counter) => number | undefined) => Column<Counter>}
     */
    const column = (title, value) =>
        numberColumn(title, value, (number, counter) => counterNumber(counter, number));
    // A command has too few runs for these to differ from the maximum.
    const spread = SPREAD.filter(
        (key) => repeated && !(scope.kind === "command" && key.startsWith("p99")),
    );
    const counters = availableIn([scope.counters]);
    const table = new Table(counters, [
        nameColumn("counter", (counter) => counter.key),
        ...spread.map((key) => column(key, (counter) => counter[key])),
        column("total", (counter) => counter.total ?? (repeated ? undefined : counter.max)),
        column("self", (counter) => (scope.children.length ? counter.self : undefined)),
        column("probe cost", (counter) => counter.overhead),
        {
            title: "ratios",
            look: "text",
            value: (counter) => metrics.get(counter.key)?.[0].key,
            cell: (counter) =>
                element("span", "", ...(metrics.get(counter.key) ?? []).map(metricLabel)),
        },
    ]);
    const others = factList((metrics.get("") ?? []).map(metricLabel));
    return (
        counters.length > 0 &&
        element("div", "", table.element, others, coverageNotes(counters, true))
    );
}

/** What the counters cover, each phrase once. @param {Counter[]} counters */
function coverageNotes(counters, withCaveats = false) {
    const groups = groupBy(counters, (counter) =>
        [coverageOf(counter), ...(withCaveats ? caveatsOf(counter) : [])].join("; "),
    );
    return factList([...groups].map(([coverage, group]) => `${keysOf(group)}: ${coverage}`));
}

/** A single run has one number for each counter. @param {Scope} scope */
function counterTiles(scope) {
    const metrics = placedMetrics(scope);
    /** @type {(value: number, unit: string) => string} */
    const everyDigit = (value, unit) =>
        ["count", "cycles", "ticks"].includes(unit)
            ? formatExact(value)
            : formatNumber(value, unit);
    /** @type {(name: string, number: Child, ...rest: Child[]) => Node} */
    const tile = (name, number, ...rest) =>
        element("div", "", nameLabel(name), element("b", "", number), ...rest);
    const counters = availableIn([scope.counters]);
    const tiles = element(
        "div",
        "tiles",
        ...counters.map((counter) =>
            tile(
                counter.key,
                counterNumber(
                    counter,
                    counter.total ?? counter.max,
                    counter.status === "measured" ? everyDigit : formatNumber,
                ),
                ...(metrics.get(counter.key) ?? []).map(metricLabel),
                small(caveatsOf(counter).join("; ")),
            ),
        ),
        ...(metrics.get("") ?? []).map((metric) =>
            tile(metric.key, metricNumber(metric, metric.value), small(metric.formula)),
        ),
    );
    return element("div", "", tiles, coverageNotes(counters));
}

/** @param {Scope} scope */
function threadTable({ threads = [], counters }) {
    const identifiers = /** @type {const} */ (["rank", "pid", "tid", "cpu"]);
    const table = new Table(
        threads,
        [
            nameColumn("thread", (thread) => thread.name),
            ...identifiers.map((key) =>
                numberColumn(key, (/** @type {Thread} */ thread) => thread[key], String),
            ),
            numberColumn("calls", (thread) => thread.count),
            ...availableIn([counters]).map((counter) =>
                gaugeColumn(
                    counter.key,
                    threads,
                    () => counter,
                    (thread) => rowValue(thread.totals, counter.key),
                ),
            ),
        ],
        { first: 16 },
    );
    return threads.length > 1 && table.element;
}

/** Where a command's totals went. @param {Scope} scope */
function breakdownTable(scope) {
    const counters = [...scope.counters.values()].filter(
        ({ breakdown, total }) => breakdown && total,
    );
    /** @type {(counter: Counter, part: string) => number} */
    const amount = (counter, part) => counter.breakdown?.[part] ?? 0;
    /** @type {(counter: Counter, part: string) => string} */
    const share = (counter, part) =>
        formatShare(
            amount(counter, part),
            sumOf(BREAKDOWN, ([each]) => amount(counter, each)),
        );
    const table = new Table(counters, [
        nameColumn(
            (scope.count ?? 1) > 1 ? "where all runs went" : "where it went",
            ({ key }) => key,
        ),
        {
            title: "split",
            look: "plot",
            note: element("span", "keys", ...BREAKDOWN.map(([part, tone]) => swatch(tone, part))),
            value: (counter) => amount(counter, "regions") / (counter.total ?? 1),
            cell: (counter) =>
                stack(
                    counter,
                    BREAKDOWN.map(([part, tone]) => [
                        tone,
                        amount(counter, part),
                        `${part} ${share(counter, part)}`,
                    ]),
                ),
        },
        ...BREAKDOWN.map(([part]) =>
            numberColumn(
                part,
                (/** @type {Counter} */ counter) => amount(counter, part),
                (value, counter) =>
                    element(
                        "span",
                        "amount",
                        counterNumber(counter, value),
                        small(share(counter, part)),
                    ),
            ),
        ),
    ]);
    return counters.length > 0 && table.element;
}

/** @param {Scope} scope */
function scopeDetails(scope) {
    const isSingleRun = scope.kind === "command" && (scope.count ?? 1) === 1;
    return element(
        "div",
        "details",
        isSingleRun ? counterTiles(scope) : counterTable(scope),
        topDownChart(scope),
        breakdownTable(scope),
        threadTable(scope),
        factList(detailFacts(scope.details, clockOf(scope))),
    );
}

/** @param {Scope} command */
function commandCard(command) {
    const { name, details, count = 1 } = command;
    const heading = [
        nameLabel(name),
        small(details.side),
        count > 1 && small(formatCount(count, "run")),
    ];
    return card("", heading, scopeDetails(command));
}

/** @param {Scope[]} commands */
function commandSection(commands) {
    if (commands.length > 2) return scopeSection(commands);
    const title = commands.length > 1 ? kindTitle("command") : "Run";
    return commands.length > 0 && section(title, [], ...commands.map(commandCard));
}
