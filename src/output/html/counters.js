// All that is known about one scope: its counters, metrics, threads and the split of its totals.

/** @param {Counter} counter */
function counterNotes(counter) {
    return element("small", "", [coverageOf(counter), ...caveatsOf(counter)].join("; "));
}

/** @param {Metric} metric */
function metricLabel(metric) {
    return element("span", "metric", metricNumber(metric, metric.value), ` ${metric.key}`);
}

/** @param {Scope} scope */
function counterTable(scope) {
    const repeated = (scope.count ?? 1) > 1;
    const metrics = groupBy(availableIn([scope.metrics]), (metric) => metric.beside);
    /** @type {(title: string, value: (counter: Counter) => number | undefined) => Column<Counter>} */
    const column = (title, value) => ({ title, value, cell: (counter) => counterNumber(counter, value(counter)) });
    /** @type {Statistic[]} */
    const spread = repeated ? ["mean", "stddev", "min", "median", "p99", "max"] : [];
    const counters = availableIn([scope.counters]);
    return counters.length > 0 && sortableTable(counters, [
        {
            title: "counter", text: true, value: (counter) => counter.key,
            cell: (counter) => element("span", "", nameLabel(counter.key), counterNotes(counter)),
        },
        column("total", (counter) => counter.total ?? (repeated ? undefined : counter.max)),
        column("self", (counter) => (scope.children.length ? counter.self : undefined)),
        ...spread.map((key) => column(key === "stddev" ? "σ" : key, (counter) => counter[key])),
        column("probe cost", (counter) => counter.overhead),
        {
            title: "ratios", text: true, value: (counter) => metrics.get(counter.key)?.[0].key,
            cell: (counter) => element("span", "", ...(metrics.get(counter.key) ?? []).map(metricLabel)),
        },
    ]);
}

/** A single run has one number for each counter. @param {Scope} scope */
function counterTiles(scope) {
    const metrics = groupBy(availableIn([scope.metrics]), (metric) => metric.beside);
    return element("div", "tiles", ...availableIn([scope.counters]).map((counter) => element("div", "",
        nameLabel(counter.key), element("b", "", counterNumber(counter, counter.total ?? counter.max)),
        ...(metrics.get(counter.key) ?? []).map(metricLabel), counterNotes(counter))));
}

/** Metrics that stand beside no counter. @param {Scope} scope */
function otherMetrics(scope) {
    const metrics = availableIn([scope.metrics]).filter((metric) => !scope.counters.has(metric.beside ?? ""));
    return metrics.length > 0 && element("p", "metrics", ...metrics.map(metricLabel));
}

/** @param {(Counter | Metric)[]} items */
function keysOf(items) {
    return [...new Set(items.map((item) => item.key))].join(", ");
}

/** One line for each reason. @param {(Counter | Metric)[]} items */
function unavailableNotes(items) {
    const missing = groupBy(items.filter((item) => item.status === "unavailable"), (item) => item.reason);
    return [...missing].map(([reason, group]) => element("p", "note", element("b", "", "Unavailable: "),
        `${keysOf(group)} (${reason ?? "no reason was given"})`));
}

/** @param {Scope} scope */
function threadTable({ threads, counters }) {
    /** @type {("pid" | "tid" | "cpu")[]} */
    const identifiers = ["pid", "tid", "cpu"];
    /** @type {Column<Thread>[]} */
    const columns = [
        { title: "thread", text: true, value: (thread) => thread.name },
        ...identifiers.map((key) => ({ title: key, value: (/** @type {Thread} */ thread) => thread[key] })),
        { title: "calls", value: (thread) => thread.count },
    ];
    for (const counter of counters.values()) {
        const value = (/** @type {Thread} */ thread) => rowValue(thread.totals, counter.key);
        columns.push({ title: counter.key, value, cell: (thread) => counterNumber(counter, value(thread)) });
    }
    return threads && threads.length > 1 && sortableTable(threads, columns);
}

/** @type {("regions" | "probes" | "outside")[]} */
const PARTS = ["regions", "probes", "outside"];

/** @param {Counter} counter */
function splitRow(counter) {
    const parts = counter.breakdown ?? { regions: 0, probes: 0, outside: 0 };
    const whole = parts.regions + parts.probes + parts.outside;
    const bar = element("div", `stack ${markOf(counter)}`, ...PARTS.map((part) => {
        const piece = titled(element("i", part), `${part}: ${formatShare(parts[part], whole)}`);
        piece.style.flexGrow = String(Math.max(parts[part], 0));
        return piece;
    }));
    return element("div", "row", nameLabel(counter.key), bar, ...PARTS.map((part) =>
        element("span", "amount", counterNumber(counter, parts[part]),
            element("small", "", formatShare(parts[part], whole)))));
}

/** Where a command's totals went. @param {Scope} scope */
function splitChart(scope) {
    const counters = [...scope.counters.values()].filter((counter) => counter.breakdown && counter.total);
    return counters.length > 0 && element("div", "split",
        element("div", "row", element("b", "", (scope.count ?? 1) > 1 ? "All runs" : "The whole run"), element("span"),
            ...PARTS.map((part) => element("span", "amount", element("i", `swatch ${part}`), part))),
        ...counters.map(splitRow));
}

/** @param {Scope} scope */
function scopeDetails(scope) {
    const single = scope.kind === "command" && (scope.count ?? 1) === 1;
    return element("div", "details", single ? counterTiles(scope) : counterTable(scope),
        otherMetrics(scope), splitChart(scope), threadTable(scope),
        ...unavailableNotes([...scope.counters.values(), ...[...scope.metrics.values()].filter((metric) => metric.details?.asked)]),
        scope.details?.map !== undefined && element("pre", "", String(scope.details.map)),
        factList(detailTexts(scope.details)));
}

/** @param {Scope} command */
function commandCard(command) {
    const runs = command.count ?? 1;
    return element("article", "card",
        element("h3", "", nameLabel(command.name), element("small", "", String(command.details?.side ?? "")),
            runs > 1 && element("small", "", `${formatExact(runs)} runs`)),
        scopeDetails(command));
}

/** @param {Scope[]} commands */
function commandSection(commands) {
    const cards = element("div");
    return commands.length > 0 && section("commands", commands.length > 1 ? "Runs" : "Run", [],
        cards, paged(cards, commands, 10, commandCard));
}
