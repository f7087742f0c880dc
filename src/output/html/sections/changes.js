// Comparisons: each change as a point in its interval, around a line at no change.

/** The factors by which a plot may reach either way. */
const REACHES = [1.001, 1.002, 1.005, 1.01, 1.02, 1.05, 1.1, 1.25, 1.5, 2, 3, 5, 10, 20, 50];

/** @param {Profile} profile */
function hasChanges({ comparisons, details }) {
    return comparisons.length > 0 || details.view === "diff";
}

/** @param {Comparison} row @param {"before" | "after"} side */
function counterOn({ scope, baseline, counter, details }, side) {
    if (side === "after") return scope.counters.get(counter);
    return baseline.counters.get(details.baseline_counter ?? counter);
}

/** Half and double lie equally far from no change. @param {number} change In percent. */
function logRatio(change) {
    return change > -100 ? Math.log1p(change / 100) : -Infinity;
}

/**
 * One noisy interval must not flatten the others, so it may run off the scale.
 * @param {Comparison[]} rows
 */
function reachOf(rows) {
    const isClear = (/** @type {Comparison} */ row) =>
        row.verdict === "more" || row.verdict === "less";
    const clear = rows.filter(isClear);
    const ends = (clear.length ? clear : rows).flatMap((row) => [
        row.change_percent,
        row.low,
        row.high,
    ]);
    const sizes = ends.map((end) => Math.abs(logRatio(end ?? 0))).filter(Number.isFinite);
    const factor = Math.exp(Math.max(largest(sizes, Number), 0)) - 1e-9;
    return REACHES.find((reach) => reach >= factor) ?? 10 ** Math.ceil(Math.log10(factor));
}

/** @param {Comparison} row @param {number} reach */
function intervalPlot({ change_percent: change, low, high, interval, verdict, judged }, reach) {
    const offset = (/** @type {number} */ end) => logRatio(end) / Math.log(reach);
    const at = (/** @type {number} */ end) => [0.5 + clamp(offset(end), -1, 1) / 2, 0.5];
    const arrow = (/** @type {number} */ end) =>
        Math.abs(offset(end)) > 1 + 1e-9 &&
        pinned(at(end), shape("path", { d: `M0,-5 l${Math.sign(end) * 7},5 L0,5z` }));
    const hasInterval = interval !== "" && low !== undefined && high !== undefined;
    return shape(
        "svg",
        { class: `interval ${judged ? verdict : "unjudged"}`, "aria-hidden": "true" },
        segment("axis", [0.5, -0.25], [0.5, 1.25]),
        ...(hasInterval ? [segment("range", at(low), at(high)), arrow(low), arrow(high)] : []),
        !hasInterval && change !== undefined && segment("stem", at(0), at(change)),
        change !== undefined && (arrow(change) || pinned(at(change), shape("circle", { r: 4 }))),
    );
}

/** @param {Comparison[]} rows @returns {Column<Comparison>} */
function plotColumn(rows) {
    const reach = reachOf(rows);
    const ends = [100 / reach - 100, 0, 100 * reach - 100].map((end) => {
        const text =
            reach >= 10 && end < 0
                ? `÷${formatExact(reach)}`
                : formatChange(Number(end.toPrecision(9)));
        return element("span", "", text);
    });
    return {
        title: "less ‹ › more",
        look: "plot",
        note: element("span", "ends", ...ends),
        value: (row) => row.change_percent,
        cell: (row) => intervalPlot(row, reach),
    };
}

/**
 * A change is as weak as the weaker of its sides. From zero, it is a difference.
 * @param {Comparison} row
 */
function changeCell(row) {
    const before = counterOn(row, "before");
    const weaker = (before?.status === "measured" ? counterOn(row, "after") : before) ?? before;
    const { change_percent: change, details, judged, verdict } = row;
    const text =
        change === undefined
            ? formatDifference(details.difference, weaker?.unit ?? "count")
            : formatChange(change);
    return element("b", judged ? `change ${verdict}` : "change", weaker && marked(weaker, text));
}

/**
 * @param {Comparison[]} rows @param {boolean} ofOneCounter Bars need one scale.
 * @returns {Column<Comparison>[]}
 */
function sideColumns(rows, ofOneCounter) {
    const sides = /** @type {const} */ (["before", "after"]);
    /** @type {(row: Comparison, side: "before" | "after") => number | undefined} */
    const amount = (row, side) => row.details[side] ?? counterOn(row, side)?.mean;
    const most = ofOneCounter
        ? Math.max(...sides.map((side) => largest(rows, (row) => amount(row, side))))
        : 0;
    const predicted = sides.filter((side) =>
        rows.some((row) => counterOn(row, side)?.details?.predicted),
    );
    const statistics = distinct(rows.flatMap((row) => row.statistic || []));
    return sides.map((side) => {
        const origin = predicted.includes(side) ? "predicted" : predicted.length > 0 && "measured";
        const column = gaugeColumn(
            side,
            rows,
            (row) => counterOn(row, side),
            (row) => amount(row, side),
            most,
        );
        const statistic = statistics.includes("median") ? "median" : statistics[0];
        const ofRuns = rows[0].scope.kind !== "benchmark" && statistic === "median";
        return { ...column, look: "side", note: origin || (ofRuns ? "median run" : statistic) };
    });
}

/** A change of cycles, split in two. @returns {Column<Comparison>[]} */
function causeColumns() {
    return [
        ["from_instructions", "from instructions"],
        ["from_cpi", "from CPI"],
    ].map(([key, title]) =>
        numberColumn(
            title,
            (row) => (row.details.cause ? row.details[key] : undefined),
            (cycles) => formatDifference(Math.round(cycles), "cycles"),
        ),
    );
}

/**
 * The verdict comes first, to be in sight at any width.
 * @param {Comparison[]} rows
 * @param {string} [kind] For the scopes of a kind; without it, for counters.
 * @returns {Column<Comparison>[]}
 */
function changeColumns(rows, kind) {
    const amongMedians = rows.some((row) => row.statistic === "median");
    const nameOf = (/** @type {Comparison} */ row) =>
        (kind ? pathOf(row.scope) : row.counter) +
        row.mark +
        (amongMedians && row.statistic === "mean" ? " (mean)" : "");
    const hasRivals =
        kind === "command" ||
        rows.some(
            (row) => runOf(row.scope) === runOf(row.baseline) && !row.scope.root.details.side,
        );
    const callsOf = (/** @type {Scope} */ scope) => (scope.count ?? 0) / (runOf(scope)?.count ?? 1);
    const calls = (/** @type {Comparison} */ { scope, baseline }) =>
        distinct([baseline, scope].map((side) => formatNumber(callsOf(side), "count")));
    return [
        nameColumn(kind ?? "counter", nameOf),
        {
            title: "verdict",
            look: "text",
            value: (row) => (row.judged ? row.verdict : undefined),
            cell: (row) => row.judged && pill(row.verdict, row.verdict),
        },
        {
            title: "change",
            value: (row) => row.change_percent ?? row.details.difference,
            cell: changeCell,
        },
        plotColumn(rows),
        numberColumn(
            "interval",
            (row) => (row.interval ? row.low : undefined),
            (_, row) => element("span", "faint", row.interval),
        ),
        ...sideColumns(rows, kind !== undefined),
        {
            ...numberColumn(
                "in all",
                (row) => (kind === "benchmark" ? undefined : row.details.contribution),
                (value, row) => counterNumber(counterOn(row, "after"), value, formatDifference),
            ),
            note: "of a run",
        },
        {
            title: "calls",
            value: (row) =>
                kind === "region" && calls(row).length > 1 ? calls(row).join(" → ") : undefined,
        },
        ...causeColumns(),
        nameColumn("against", (row) => (hasRivals ? pathOf(row.baseline) : undefined)),
    ];
}

/** @param {Comparison} row @returns {Child[]} */
function rivalsOf({ scope, baseline }) {
    const named = runOf(scope) !== runOf(baseline) && !scope.root.details.side;
    return named ? [small(nameLabel(runLabel(baseline)), " → ", nameLabel(runLabel(scope)))] : [];
}

/** Counters that mostly repeat others come last. @param {Comparison[]} rows Of one command. */
function counterChanges(rows) {
    const major = rows.filter((row) => !row.minor);
    const ordered = [...major, ...rows.filter((row) => row.minor)];
    const table = new Table(ordered, changeColumns(ordered), {
        first: major.length || rows.length,
    });
    const { scope } = rows[0];
    return card(
        "",
        ["Whole run", scope.details.side && small(nameLabel(scope.name)), ...rivalsOf(rows[0])],
        table.element,
    );
}

/** @param {Comparison[]} rows Of the scopes of one kind. */
function scopeChanges(rows) {
    const { kind } = rows[0].scope;
    const byCounter = groupBy(rows, (row) => row.counter);
    const table = new Table(rows, [], { first: 15 });
    const counter = chooser("by", leadFirst([...byCounter.keys()], kind), (key) => {
        const shown = byCounter.get(key) ?? [];
        table.replace(shown, changeColumns(shown, kind));
    });
    const filter =
        table.rows.length > table.first &&
        searchBox("Filter", (matches) =>
            table.filter(matches && ((row) => matches(pathOf(row.scope)))),
        );
    const each = { region: "mean of a call", benchmark: "for an iteration" }[kind];
    return card(
        "",
        [
            kindTitle(kind),
            each && small(each),
            ...(kind === "command" ? [] : rivalsOf(rows[0])),
            controls(filter, counter),
        ],
        table.element,
    );
}

/** Scopes that only one side has, the largest first. @param {Scope[]} scopes */
function unmatchedCard(scopes) {
    const leadIn = (/** @type {Scope} */ { kind, counters }) =>
        counters.get(leadOf(kind) ?? "") ?? availableIn([counters])[0];
    const size = (/** @type {Scope} */ scope) => {
        const { total, median, mean } = leadIn(scope) ?? {};
        if (scope.kind === "benchmark") return median ?? mean;
        return total === undefined ? total : total / (runOf(scope)?.count ?? 1);
    };
    const rows = scopes
        .filter(({ details }) => details.match)
        .sort((a, b) => (size(b) ?? 0) - (size(a) ?? 0));
    const table = new Table(
        rows,
        [
            nameColumn("name", pathOf),
            nameColumn("change", (scope) =>
                scope.root.details.side ? scope.details.match : `only in ${runLabel(scope)}`,
            ),
            nameColumn("kind", (scope) => scope.kind),
            numberColumn("in all", size, (value, scope) => counterNumber(leadIn(scope), value)),
            nameColumn("counter", (scope) => leadIn(scope)?.key),
        ],
        { first: 8 },
    );
    return rows.length > 0 && card("", ["Added and removed"], table.element);
}

/** @param {Profile} profile */
function changeSection(profile) {
    const commands = profile.roots.filter(({ kind }) => kind === "command");
    // The whole of a benchmark program is mostly set-up.
    const programs = new Set(
        commands.filter(({ children }) => children.some(({ kind }) => kind === "benchmark")),
    );
    const rows = profile.comparisons.filter(({ scope }) => !programs.has(scope));
    const groups = groupBy(rows, ({ scope }) =>
        NOTES.isScan && scope.kind === "command" ? "" : `${runOf(scope)?.id} ${scope.kind}`,
    );
    const ordered = [...groups].sort(([a], [b]) => Number(b === "") - Number(a === ""));
    const cards = pagedList("", ordered, 8, ([key, group]) =>
        key && group[0].scope.kind === "command" ? counterChanges(group) : scopeChanges(group),
    );
    return section("Changes", [], ...summaryOf(profile), cards, unmatchedCard(profile.scopes));
}
