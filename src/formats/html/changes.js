// Comparisons: each change as a point in its interval, around a line at zero.

/** The baseline's counter may be spelled differently. @param {Comparison} comparison */
function countersOf({ scope, baseline, counter }) {
    const after = scope.counters.get(counter);
    const before = baseline.counters.get(counter) ?? [...baseline.counters.values()].find(
        (other) => other.event === after?.event && other.privilege === after.privilege);
    return { before, after };
}

/** @param {Comparison} comparison @param {number} reach The change at either edge. */
function intervalPlot({ change_percent: change, low, high, verdict }, reach) {
    const width = 220;
    const x = (/** @type {number} */ percent) => width / 2 + (width / 2 - 6) * Math.max(-1, Math.min(1, percent / reach));
    const beyond = change !== undefined && Math.abs(change) > reach;
    return shape("svg", { class: `interval ${verdict}`, width, height: 22, "aria-hidden": "true" },
        shape("line", { class: "axis", x1: x(0), x2: x(0), y1: -8, y2: 30 }),
        low !== undefined && high !== undefined && shape("line", { class: "range", x1: x(low), x2: x(high), y1: 11, y2: 11 }),
        change !== undefined && (beyond
            ? shape("path", { d: `M${x(change)},5 l${Math.sign(change) * 6},6 l${-Math.sign(change) * 6},6z` })
            : shape("circle", { cx: x(change), cy: 11, r: 4 })));
}

/** A change is as weak as the weaker of its sides. @param {Comparison} comparison */
function changeNumber(comparison) {
    const { before, after } = countersOf(comparison);
    const weaker = (before?.status === "measured" ? after : before) ?? { status: "measured" };
    return comparison.change_percent !== undefined && element("b", "",
        marked(weaker, formatChange(comparison.change_percent), detailTexts(comparison.details).join("; ")));
}

/** @param {"before" | "after"} side @returns {Column<Comparison>} */
function sideColumn(side) {
    const value = (/** @type {Comparison} */ comparison) => {
        const counter = countersOf(comparison)[side];
        return counter?.mean ?? counter?.total ?? counter?.max;
    };
    return { title: side, note: "mean", value, cell: (comparison) => counterNumber(countersOf(comparison)[side], value(comparison)) };
}

/** @param {Comparison[]} rows */
function changeTable(rows) {
    const widest = largest(rows, (row) => Math.max(...[row.change_percent, row.low, row.high].map((end) => Math.abs(end ?? 0))));
    const reach = [1, 2, 5, 10, 20, 50].find((round) => round >= widest) ?? 100;
    const several = rows.some((row) => row.scope.kind !== "command");
    const label = (/** @type {Scope} */ scope) => (scope.kind === "command" ? "whole run" : pathOf(scope));
    return sortableTable(rows, [
        { title: "scope", text: true, value: (row) => (several ? label(row.scope) : undefined), cell: (row) => nameLabel(label(row.scope)) },
        { title: "counter", text: true, value: (row) => row.counter, cell: (row) => nameLabel(row.counter) },
        sideColumn("before"),
        sideColumn("after"),
        { title: "change", value: (row) => row.change_percent, cell: changeNumber },
        {
            title: "interval", value: (row) => row.low,
            cell: ({ low, high }) => low !== undefined && high !== undefined &&
                element("span", "faint", `${formatChange(low)} … ${formatChange(high)}`),
        },
        { title: "less ‹ › more", note: `±${reach}%`, value: (row) => row.change_percent, cell: (row) => intervalPlot(row, reach) },
        { title: "verdict", text: true, value: (row) => row.verdict, cell: (row) => element("span", `pill ${row.verdict}`, row.verdict) },
    ]);
}

/** @param {Comparison[]} rows All of one run against one baseline. */
function changeCard(rows) {
    const { scope, baseline } = rows[0];
    const holder = element("div");
    const inner = rows.filter((row) => row.scope.kind !== "command");
    const counters = [...new Set(inner.map((row) => row.counter))];
    const choice = chooser("Inside the run, show", counters, (counter) =>
        fill(holder, [changeTable(rows.filter((row) => row.scope.kind === "command" || row.counter === counter))]));
    const named = scope.root.kind === "command";
    return element("article", "card",
        element("h3", "", ...(named ? [nameLabel(scope.root.name), element("small", "", "against"), nameLabel(baseline.root.name)] : []),
            element("span", "controls", choice)),
        holder);
}

/** @param {Profile} profile */
function changeSection({ comparisons }) {
    const runOf = (/** @type {Scope} */ scope) => (scope.root.kind === "command" ? scope.root.id : 0);
    const groups = groupBy(comparisons.filter((row) => row.scope && row.baseline),
        (row) => `${runOf(row.scope)} ${runOf(row.baseline)}`);
    const cards = element("div");
    return groups.size > 0 && section("changes", "Changes", [], cards, paged(cards, [...groups.values()], 10, changeCard));
}
