// One table for all the scopes of a kind, with a column for each counter and metric.

const KINDS = new Map([
    ["region", "Regions"], ["layer", "Layers"], ["engine", "Engines"], ["operator", "Operators"],
    ["function", "Functions"], ["record", "Records"], ["interval", "Intervals"], ["benchmark", "Benchmarks"],
]);

/** @type {Statistic[]} */
const STATISTICS = ["total", "self", "mean", "median", "p99", "min", "max", "stddev"];

/** @param {Scope} scope */
function treeLabel(scope) {
    const label = titled(element("span", "name tree", labelOf(scope)), pathOf(scope));
    label.style.setProperty("--depth", String(Math.min(scope.depth, 12)));
    return label;
}

/** @param {Scope[]} scopes @param {Counter} example @param {Statistic} statistic @returns {Column<Scope>} */
function counterColumn(scopes, example, statistic) {
    const value = (/** @type {Scope} */ scope) => scope.counters.get(example.key)?.[statistic];
    const most = largest(scopes, value);
    const cell = (/** @type {Scope} */ scope) => {
        const counter = scope.counters.get(example.key);
        const bar = element("i", counter && markOf(counter));
        bar.style.width = `${most > 0 ? (100 * Math.max(value(scope) ?? 0, 0)) / most : 0}%`;
        return element("span", "gauge", counterNumber(counter, value(scope)), bar);
    };
    return { title: example.key, value, cell };
}

/** @param {Metric} example @param {Statistic} statistic @returns {Column<Scope>} */
function metricColumn(example, statistic) {
    // The ratio of the sums, where the mean of single calls' ratios would mislead.
    const key = statistic === "total" || statistic === "mean" ? "value" : statistic;
    const value = (/** @type {Scope} */ scope) => (key === "self" ? undefined : scope.metrics.get(example.key)?.[key]);
    return { title: example.key, value, cell: (scope) => metricNumber(scope.metrics.get(example.key), value(scope)) };
}

/** Start and end, from the first start under the same root. @param {Scope[]} scopes @returns {Column<Scope>[]} */
function timeColumns(scopes) {
    const clocks = new Map([...groupBy(scopes, (scope) => scope.root)].map(([root, group]) =>
        [root, sinceEarliest(group.flatMap((scope) => scope.start ?? []))]));
    return /** @type {const} */ (["start", "end"]).map((key) => {
        const value = (/** @type {Scope} */ scope) => {
            const time = scope[key];
            // Only a time of day is too large to show as it is.
            return typeof time === "string" ? clocks.get(scope.root)?.(time) : time;
        };
        return {
            title: key, value,
            cell: (scope) => scope[key] !== undefined && formatNumber(value(scope) ?? 0, scope.clock ?? "ns"),
        };
    });
}

/** Other details are shown when a row is opened. @param {Scope[]} scopes @returns {Column<Scope>[]} */
function detailColumns(scopes) {
    return ["bound", "match", "change", "first_set", "moved_by", "grown_by"].map((key) => ({
        title: key.replace("_", " "),
        text: scopes.some((scope) => typeof scope.details?.[key] === "string"),
        value: (scope) => scope.details?.[key],
    }));
}

/** @param {Scope[]} scopes @param {Statistic} statistic @returns {Column<Scope>[]} */
function scopeColumns(scopes, statistic) {
    const manyRoots = scopes.some((scope) => scope.root !== scopes[0].root && scope.root.kind === "command");
    const repeated = scopes.some((scope) => (scope.count ?? 1) !== 1);
    return [
        { title: scopes[0].kind, text: true, value: labelOf, cell: treeLabel },
        {
            title: "in", text: true, value: (scope) => (manyRoots ? runLabel(scope) : undefined),
            cell: (scope) => nameLabel(runLabel(scope)),
        },
        {
            title: "calls", value: (scope) => (repeated ? scope.count : undefined),
            cell: (scope) => scope.count !== undefined && formatExact(scope.count),
        },
        ...availableIn(scopes.map((scope) => scope.counters)).map((counter) => counterColumn(scopes, counter, statistic)),
        ...availableIn(scopes.map((scope) => scope.metrics)).map((metric) => metricColumn(metric, statistic)),
        ...detailColumns(scopes),
        ...timeColumns(scopes),
    ];
}

/** What each column covers. @param {Scope[]} scopes */
function coverageNotes(scopes) {
    const groups = groupBy(scopes.flatMap((scope) => availableIn([scope.counters])), coverageOf);
    return factList([...groups].map(([coverage, counters]) => `${keysOf(counters)}: ${coverage}`));
}

/** @param {string} title @param {Scope[]} scopes */
function scopeSection(title, scopes) {
    const holder = element("div");
    const search = Object.assign(element("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter by name" });
    /** @type {Column<Scope>[]} */
    let columns = [];
    const show = () => {
        const wanted = search.value.toLowerCase();
        const rows = scopes.filter((scope) => scope.name.toLowerCase().includes(wanted));
        fill(holder, [rows.length ? sortableTable(rows, columns, scopeDetails) : element("p", "note", "No name matches.")]);
    };
    search.addEventListener("input", show);
    const statistics = STATISTICS.filter((key) => key === "total" || scopes.some((scope) =>
        [...scope.counters.values()].some((counter) => counter[key] !== undefined && counter[key] !== counter.total)));
    const choice = chooser("Show", statistics, (statistic) => {
        columns = scopeColumns(scopes, /** @type {Statistic} */ (statistic));
        show();
    });
    return section(title.toLowerCase(), title, [scopes.length > 12 && search, choice],
        element("div", "card", holder, coverageNotes(scopes),
            ...unavailableNotes(scopes.flatMap((scope) => [...scope.counters.values()]))));
}
