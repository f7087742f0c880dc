// Comparisons: each change as a point in its interval, around a line at zero.

/** @param {Comparison} comparison */
function countersOf({ scope, baseline, counter, details }) {
    return {
        before: baseline.counters.get(String(details?.baseline_counter ?? counter)),
        after: scope.counters.get(counter),
    };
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

/** @param {"before" | "after" | "difference"} key @returns {Column<Comparison>} */
function amountColumn(key) {
    const counterOf = (/** @type {Comparison} */ row) => countersOf(row)[key === "before" ? key : "after"];
    const value = (/** @type {Comparison} */ row) => {
        const given = row.details?.[key];
        return typeof given === "number" ? given : key === "difference" ? undefined : counterOf(row)?.mean;
    };
    return { title: key, value, cell: (row) => counterNumber(counterOf(row), value(row)) };
}

/** @param {Comparison[]} rows */
function changeTable(rows) {
    // One noisy counter must not flatten the others, so its interval may run off the scale.
    const resolved = rows.filter((row) => row.verdict === "more" || row.verdict === "less");
    const widest = largest(resolved.length ? resolved : rows, (row) =>
        Math.max(...[row.change_percent, row.low, row.high].map((end) => Math.abs(end ?? 0))));
    const reach = [1, 2, 5, 10, 20, 50].find((round) => round >= widest) ?? 100;
    const kinds = new Set(rows.map((row) => row.scope.kind).filter((kind) => kind !== "command"));
    const label = (/** @type {Scope} */ scope) => (scope.kind === "command" ? "whole run" : pathOf(scope));
    return sortableTable(rows, [
        {
            title: "scope", text: true, value: (row) => (kinds.size ? label(row.scope) : undefined),
            cell: ({ scope }) => element("span", "", nameLabel(label(scope)),
                kinds.size > 1 && kinds.has(scope.kind) && element("small", "", scope.kind)),
        },
        { title: "counter", text: true, value: (row) => row.counter, cell: (row) => nameLabel(row.counter) },
        amountColumn("before"),
        amountColumn("after"),
        amountColumn("difference"),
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

/** Scopes that only one side has. @param {Scope[]} scopes */
function unmatchedNotes(scopes) {
    const groups = groupBy(scopes.filter((scope) => scope.details?.match), (scope) => scope.details?.match);
    return [...groups].map(([match, group]) => element("p", "note", element("b", "", `${formatExact(group.length)} ${match}: `),
        group.slice(0, 20).map(pathOf).join(", ") + (group.length > 20 ? ", …" : "")));
}

/** @param {Comparison[]} rows All of one run against one baseline. @param {Profile} profile */
function changeCard(rows, profile) {
    const { scope, baseline } = rows[0];
    const holder = element("div");
    const counters = [...new Set(rows.filter((row) => row.scope.kind !== "command").map((row) => row.counter))];
    const choice = chooser("Inside the run, show", headlineFirst(counters, profile), (counter) => {
        const shown = rows.filter((row) => row.scope.kind === "command" || row.counter === counter);
        const unsupported = shown.some((row) => row.low === undefined && row.verdict === "unresolved");
        fill(holder, [changeTable(shown), unsupported &&
            element("p", "note", "A change has no interval where the runs cannot tell it from noise.")]);
    });
    const named = scope.root.kind === "command";
    return element("article", "card",
        element("h3", "", ...(named ? [nameLabel(runLabel(scope)), element("small", "", "against"), nameLabel(runLabel(baseline))] : []),
            element("span", "controls", choice)),
        holder);
}

/** The results of --fail-above. @param {Details} details */
function gateList(details) {
    return element("ul", "findings", ...Object.keys(details).filter((key) => /^gate_\d+$/.test(key)).map((key) => {
        const result = details[`${key}_passed`] ? "passed" : "failed";
        return element("li", result, element("span", `pill ${result}`, `gate ${result}`), ` ${details[key]}`);
    }));
}

/** @param {Profile} profile */
function changeSection(profile) {
    const runOf = (/** @type {Scope} */ scope) => (scope.root.kind === "command" ? scope.root.id : 0);
    const groups = groupBy(profile.comparisons.filter((row) => row.scope && row.baseline),
        (row) => `${runOf(row.scope)} ${runOf(row.baseline)}`);
    const cards = element("div");
    return (groups.size > 0 || profile.details?.view === "diff") && section("changes", "Changes", [],
        gateList(profile.details ?? {}), cards, paged(cards, [...groups.values()], 10, (rows) => changeCard(rows, profile)),
        ...unmatchedNotes(profile.scopes));
}
