// A histogram of calls or runs for each scope. Scopes that are compared share an axis.

/** @typedef {{scope: Scope, counter: Counter, points: [number, number][]}} Series Points are a value and how often. */
/** @typedef {{place: (value: number) => number, ticks: number[], logarithmic: boolean}} Axis Places run from 0 to 1. */

const PLOT = { width: 480, margin: 24, row: 70, bars: 44, bins: 54 };

/** @param {Series[]} all @returns {Axis} */
function axisFor(all) {
    const low = -largest(all, (series) => largest(series.points, ([value]) => -value));
    const high = largest(all, (series) => largest(series.points, ([value]) => value));
    if (low === high) return { place: () => 0.5, ticks: [low], logarithmic: false };
    // A long tail would squeeze all other calls into one bar. Net values may be zero or negative,
    // so the scale is asinh: logarithmic away from zero, and straight through it.
    const typical = -largest(all, (series) => -Math.abs(series.counter.median ?? low));
    const logarithmic = high > 20 * Math.max(typical, 1);
    const knee = Math.max(typical / 4, 1);
    const scale = (/** @type {number} */ value) => (logarithmic ? Math.asinh(value / knee) : value);
    const place = (/** @type {number} */ value) => (scale(value) - scale(low)) / (scale(high) - scale(low));
    if (!logarithmic) return { place, ticks: roundTicks(low, high, 6), logarithmic };
    /** @type {number[]} */
    const ticks = [];
    for (let tick = 0; tick <= high; tick = tick ? tick * 10 : 1)
        if (tick >= low && (!ticks.length || place(tick) - place(ticks[ticks.length - 1]) > 0.12)) ticks.push(tick);
    return { place, ticks, logarithmic };
}

/** @param {Axis} axis @param {number} value */
function plotX(axis, value) {
    return PLOT.margin + (PLOT.width - 2 * PLOT.margin) * Math.max(0, Math.min(1, axis.place(value)));
}

/** @param {Series} series @param {Axis} axis */
function histogramBars({ counter, points }, axis) {
    const bins = [...groupBy(points, ([value]) => Math.round(axis.place(value) * PLOT.bins))].map(([place, inside]) => ({
        place,
        count: inside.reduce((sum, [, count]) => sum + count, 0),
        ends: [-largest(inside, ([value]) => -value), largest(inside, ([value]) => value)],
    }));
    const tallest = largest(bins, (bin) => bin.count);
    const step = (PLOT.width - 2 * PLOT.margin) / PLOT.bins;
    return bins.map(({ place, count, ends }) => {
        // A lone outlier must stay visible.
        const height = Math.max((PLOT.bars * count) / tallest, 2);
        const range = [...new Set(ends.map((end) => formatNumber(end, counter.unit)))].join(" … ");
        return shape("rect", { x: PLOT.margin + (place - 0.5) * step + 0.5, width: step - 1, y: PLOT.row - 6 - height, height, rx: 1 },
            shape("title", {}, `${formatExact(count)} at ${range}`));
    });
}

/** @param {Series} series @param {Axis} axis @param {number} index @param {boolean} named */
function histogramRow(series, axis, index, named) {
    const { counter, scope } = series;
    const base = PLOT.row - 6;
    const marks = /** @type {const} */ (["median", "p99"]).flatMap((key) => {
        const value = counter[key];
        return value === undefined ? [] : { key, value, text: `${key} ${markedText(counter, formatNumber(value, counter.unit))}` };
    });
    const name = runLabel(scope).replace(/^(.{18}).{2,}(.{19})$/su, "$1…$2");
    return shape("g", { transform: `translate(0,${index * PLOT.row})`, class: `series c${index % 8} ${markOf(counter)}` },
        shape("line", { class: "axis", x1: 0, x2: PLOT.width, y1: base, y2: base }),
        ...histogramBars(series, axis),
        ...marks.map(({ key, value }) => shape("path", { class: key, d: `M${plotX(axis, value)},${base + 1} l3.5,6 h-7z` })),
        named && shape("text", { class: "label", x: 0, y: 14 }, name),
        shape("text", { x: PLOT.width, y: 14, "text-anchor": "end" },
            marks.map(({ key, text }) => `${key === "p99" ? "△" : "▲"} ${text}`).join("  ")));
}

/** @param {Series[]} all */
function distributionCard(all) {
    const { scope, counter } = all[0];
    const axis = axisFor(all);
    const bottom = all.length * PLOT.row + 13;
    const labels = tickLabels(axis.ticks, counter.unit);
    const title = scope.kind === "command" && all.length > 1 ? "whole run" : pathOf(scope);
    return element("figure", "card",
        element("figcaption", "", nameLabel(title), element("small", "",
            [counter.histogram ? "calls" : "runs", markOf(counter).replace("measured", "").trim(), axis.logarithmic && "log scale"]
                .filter(Boolean).join(" · "))),
        shape("svg", { viewBox: `0 0 ${PLOT.width} ${bottom + 4}`, role: "img", "aria-label": `${counter.key} of ${title}` },
            ...all.map((series, index) => histogramRow(series, axis, index, all.length > 1)),
            ...axis.ticks.map((tick, i) => shape("text", { x: plotX(axis, tick), y: bottom, "text-anchor": "middle" }, labels[i]))));
}

/** @param {Profile} profile */
function distributionSection(profile) {
    /** @type {Series[]} */
    const all = [];
    for (const scope of profile.scopes)
        for (const counter of scope.counters.values()) {
            /** @type {Series["points"]} */
            const points = counter.histogram ?? (counter.samples ?? []).map((value) => [value, 1]);
            if (points.length > 1 || points[0]?.[1] > 1) all.push({ scope, counter, points });
        }
    const baselines = new Map(profile.comparisons.map(({ scope, baseline }) => [scope, baseline]));
    const byCounter = groupBy(all, (series) => series.counter.key);
    const grid = element("div", "grid");
    const footer = element("div");
    return all.length > 0 && section("distributions", "Distributions", [
        chooser("Counter", headlineFirst([...byCounter.keys()], profile), (key) => {
            const groups = groupBy(byCounter.get(key) ?? [], ({ scope }) => baselines.get(scope) ?? scope);
            footer.replaceChildren(paged(grid, [...groups.values()], 12, distributionCard));
        }) || element("span", "", all[0].counter.key),
    ], grid, footer);
}
