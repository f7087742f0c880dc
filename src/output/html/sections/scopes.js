// One table for all the scopes of a kind, with a column for each counter and metric.

const KIND_TITLES = new Map([
    ["command", "Commands"],
    ["benchmark", "Benchmarks"],
    ["region", "Regions"],
    ["layer", "Layers"],
    ["engine", "Engines"],
    ["operator", "Operators"],
    ["function", "Functions"],
    ["record", "Records"],
    ["interval", "Intervals"],
]);
const COUNT_TITLES = new Map([
    ["command", "runs"],
    ["benchmark", "iterations"],
]);
/** Other details are shown when a row is opened. */
const DETAIL_COLUMNS = [
    "operator",
    "engine",
    "work",
    "bound",
    "roof",
    "idle",
    "gaps",
    "longest_gap",
    "change",
    "first_set",
    "moved_by",
    "grown_by",
];

/** @typedef {SpreadKey | "total" | "self" | "inclusive" | "per item"} Statistic */

/** A later release's kinds go by their own names. @param {string} kind */
function kindTitle(kind) {
    return KIND_TITLES.get(kind) ?? kind;
}

/** @param {Scope} scope @param {string} key @param {Statistic} statistic */
function figureOf({ counters, details }, key, statistic) {
    const counter = counters.get(key);
    if (statistic !== "per item") return counter?.[statistic];
    return details.items > 0 && counter?.total !== undefined
        ? counter.total / details.items
        : undefined;
}

/** Those that say something, the most telling first. @param {Scope[]} scopes */
function statisticsOf(scopes) {
    const differs = (/** @type {Statistic} */ statistic) =>
        scopes.some((scope) =>
            [...scope.counters.values()].some(
                ({ key, total }) => ![undefined, total].includes(figureOf(scope, key, statistic)),
            ),
        );
    /** @type {Statistic[]} */
    const others = [
        "self",
        "inclusive",
        "median",
        "mean",
        "p99",
        "p999",
        "min",
        "max",
        "stddev",
        "per item",
    ];
    const useful = others.filter(differs);
    // These ran as often as there was time for, so their totals say little.
    const typical = COUNT_TITLES.has(scopes[0].kind)
        ? useful.filter((key) => key === "median" || key === "mean")
        : [];
    return distinct([...typical, /** @type {Statistic} */ ("total"), ...useful]);
}

/** Indented in the tree's own order, and with its parents in any other. @param {Scope} scope */
function treeLabel(scope) {
    const { kind, counters, details, depth } = scope;
    const name = element(
        "span",
        "name",
        element("span", "parents", parentsOf(scope)),
        labelOf(scope),
    );
    const ofAllThreads =
        kind === "region" && availableIn([counters]).some(({ covers }) => covers === "process");
    const label = element(
        "span",
        "tree",
        titled(name, pathOf(scope)),
        ofAllThreads && pill("", "all threads"),
        details.parallel && pill("", "parallel"),
        details.match && pill("", details.match),
    );
    return styled(label, { "--depth": String(Math.min(depth, 12)) });
}

/**
 * Of the run; where engines overlap, of the sum of its rows.
 * @param {Scope[]} scopes @returns {Column<Scope>}
 */
function shareColumn(scopes) {
    const key = leadOf(scopes[0].kind) ?? "";
    const total = (/** @type {Scope | undefined} */ scope) => scope?.counters.get(key)?.total;
    const wholes = new Map(
        [...groupBy(scopes, (scope) => scope.parent)].map(([run, rows]) => {
            const overlaps = run?.counters.has("engine-cycles") || run?.counters.has("engine-time");
            return [run, (!overlaps && total(run)) || sumOf(rows, total)];
        }),
    );
    const addsUp = ["layer", "operator", "function"].includes(scopes[0].kind);
    const share = (/** @type {Scope} */ scope) => {
        const [part, whole] = [total(scope), wholes.get(scope.parent)];
        return addsUp && part !== undefined && whole ? part / whole : undefined;
    };
    return numberColumn("share", share, (value, { counters }) =>
        marked(counters.get(key) ?? { status: "measured" }, formatShare(value, 1)),
    );
}

/** @param {Scope[]} scopes @param {Statistic} statistic @returns {Column<Scope>[]} */
function counterColumns(scopes, statistic) {
    const keys = availableIn(scopes.map((scope) => scope.counters)).map(({ key }) => key);
    const [lead, ...others] = leadFirst(keys, scopes[0].kind).map((key) =>
        gaugeColumn(
            key,
            scopes,
            (scope) => scope.counters.get(key),
            (scope) => figureOf(scope, key, statistic),
        ),
    );
    return lead ? [lead, ...(statistic === "total" ? [shareColumn(scopes)] : []), ...others] : [];
}

/** @param {Scope[]} scopes @param {Statistic} statistic @returns {Column<Scope>[]} */
function metricColumns(scopes, statistic) {
    // The ratio of the sums, where the mean of single calls' ratios would mislead.
    const spread = SPREAD.find((key) => key === statistic && key !== "mean");
    const columns = availableIn(scopes.map((scope) => scope.metrics)).map(({ key }) => {
        const hasSpread =
            spread && scopes.some((scope) => scope.metrics.get(key)?.[spread] !== undefined);
        const value = (/** @type {Scope} */ scope) =>
            scope.metrics.get(key)?.[hasSpread ? spread : "value"];
        const cell = (/** @type {Scope} */ scope) =>
            metricNumber(scope.metrics.get(key), value(scope));
        return {
            title: key,
            value,
            cell,
            note: statistic !== "total" && !hasSpread && "of totals",
        };
    });
    return [
        {
            title: "pipeline slots",
            look: "plot",
            value: (scope) => topDownOf(scope)[0]?.value,
            cell: topDownBar,
        },
        ...columns,
    ];
}

/** @returns {Column<Scope>[]} */
function itemColumns() {
    const rate = (/** @type {Scope} */ scope) => {
        const each = figureOf(scope, "wall-time", "per item") ?? 0;
        return each > 0 ? 1e9 / each : undefined;
    };
    return [
        numberColumn(
            "items each",
            ({ details, count }) =>
                details.items > 0 && count ? details.items / count : undefined,
            (items) => formatNumber(items, "count"),
        ),
        numberColumn("items/s", rate, (items, { counters }) =>
            marked(
                counters.get("wall-time") ?? { status: "measured" },
                formatNumber(items, "count"),
            ),
        ),
    ];
}

/** @param {Scope[]} scopes @returns {Column<Scope>[]} */
function detailColumns(scopes) {
    return DETAIL_COLUMNS.map((key) => {
        const value = (/** @type {Scope} */ { details, name }) =>
            details[key] === name ? undefined : details[key];
        if (scopes.some((scope) => typeof value(scope) === "string"))
            return nameColumn(detailTitle(key), value);
        return numberColumn(detailTitle(key), value, (number, scope) =>
            formatDetail(key, number, scope.clock),
        );
    });
}

/** @param {(scope: Scope) => void} showSlowest @returns {Column<Scope>} */
function slowestColumn(showSlowest) {
    return numberColumn(
        "slowest",
        (scope) => slowestOf(scope)?.value,
        (value, scope) => {
            const text = formatNumber(value, slowestOf(scope)?.counter.unit ?? "count");
            const link = button(`${text} ›`, () => showSlowest(scope), "Show its slowest calls");
            return Object.assign(link, { className: "link" });
        },
    );
}

/**
 * @param {Scope[]} scopes @param {Statistic} statistic
 * @param {(scope: Scope) => void} [showSlowest] @returns {Column<Scope>[]}
 */
function scopeColumns(scopes, statistic, showSlowest) {
    const { kind } = scopes[0];
    const inManyRuns = kind !== "command" && distinct(scopes.map(runOf)).length > 1;
    const callsOf = (/** @type {Scope} */ scope) => scope.details.operator_calls ?? scope.count;
    const repeated = scopes.some((scope) => (callsOf(scope) ?? 1) !== 1);
    const [lead, ...others] = counterColumns(scopes, statistic);
    return [
        { title: kind, look: "text", value: labelOf, cell: treeLabel },
        nameColumn("in", (scope) => (inManyRuns ? runLabel(scope) : undefined)),
        numberColumn(COUNT_TITLES.get(kind) ?? "calls", (/** @type {Scope} */ scope) =>
            repeated ? callsOf(scope) : undefined,
        ),
        lead ?? [],
        showSlowest ? slowestColumn(showSlowest) : [],
        others,
        metricColumns(scopes, statistic),
        itemColumns(),
        detailColumns(scopes),
        /** @type {const} */ (["start", "end"]).map((key) =>
            numberColumn(
                key,
                (/** @type {Scope} */ scope) => scope[key],
                (time, { clock }) =>
                    clock === "ns" ? formatNumber(time, clock) : formatExact(time),
            ),
        ),
    ].flat();
}

/** @param {Scope[]} scopes All of one kind. @param {(scope: Scope) => void} [showSlowest] */
function scopeSection(scopes, showSlowest) {
    const { kind } = scopes[0];
    const expand = (/** @type {Scope} */ scope) =>
        element("div", "", element("code", "", pathOf(scope)), scopeDetails(scope));
    const isRanked =
        kind === "function" || kind === "operator" || scopes[0].parent?.counters.has("engine-time");
    const size = (/** @type {Scope} */ scope) => figureOf(scope, leadOf(kind) ?? "", "total") ?? 0;
    const rows = isRanked ? [...scopes].sort((a, b) => size(b) - size(a)) : scopes;
    const table = new Table(rows, [], { expand, first: isRanked ? 15 : 100 });
    const statistic = chooser("Show", statisticsOf(scopes), (chosen) =>
        table.replace(rows, scopeColumns(rows, chosen, showSlowest)),
    );
    const filter =
        scopes.length > 12 &&
        searchBox("Filter", (matches) =>
            table.filter(matches && ((scope) => matches(labelOf(scope)))),
        );
    const counters = scopes.flatMap((scope) => availableIn([scope.counters]));
    return section(
        kindTitle(kind),
        [filter, statistic],
        card("", [], table.element, coverageNotes(counters)),
    );
}

/** How evenly regions fell on the ranks of an MPI job. @param {Profile} profile */
function rankSection({ scopes }) {
    const rows = scopes.flatMap((scope) =>
        scope.ranks && scope.kind === "region" ? { ...scope.ranks, scope } : [],
    );
    const nameOf = namerOf(rows.map(({ scope }) => scope));
    const most = largest(rows, ({ max }) => max);
    const table = new Table(
        rows,
        [
            nameColumn("region", ({ scope }) => nameOf(scope)),
            numberColumn("ranks", ({ count }) => count),
            .../** @type {const} */ (["min", "mean", "max"]).map((key) =>
                gaugeColumn(
                    key,
                    rows,
                    ({ scope, counter }) => scope.counters.get(counter),
                    (row) => row[key],
                    most,
                ),
            ),
            numberColumn(
                "slowest",
                ({ slowest }) => slowest,
                (rank) => `rank ${rank}`,
            ),
        ],
        { expand: ({ scope }) => element("div", "", threadTable(scope)) },
    );
    return (
        rows.length > 0 && section("Ranks", [small(rows[0].counter)], card("", [], table.element))
    );
}
