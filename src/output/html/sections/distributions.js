// A histogram of calls or runs for each scope. Scopes that are compared share an axis.

/**
 * @typedef {{scope: Scope, counter: Counter, points: [number, number][]}} Series Points are a value
 *   and how often.
 */

const BINS = 54;

/** @param {Series[]} all @returns {Axis & {logarithmic?: boolean}} */
function distributionAxis(all) {
    const { unit } = all[0].counter;
    const low = smallest(all, ({ points }) => smallest(points, ([value]) => value));
    const high = largest(all, ({ points }) => largest(points, ([value]) => value));
    const typical = smallest(all, ({ counter }) => Math.abs(counter.median ?? low));
    if (low === high || high <= 20 * Math.max(typical, 1)) return linearAxis(low, high, unit);
    // A long tail would squeeze all other calls into one bar. Net values may be zero or negative,
    // so the scale is asinh: logarithmic away from zero, and straight through it.
    const scale = (/** @type {number} */ value) => Math.asinh(value / Math.max(typical / 4, 1));
    const place = (/** @type {number} */ value) =>
        (scale(value) - scale(low)) / (scale(high) - scale(low));
    /** @type {number[]} */
    const ticks = [];
    for (const tick of [0, ...logTicks(Math.max(low, typical / 4, 1), high, unit)])
        if (tick >= low && (!ticks.length || place(tick) - place(ticks[ticks.length - 1]) > 0.2))
            ticks.push(tick);
    return {
        place,
        ticks,
        labels: ticks.map((tick) => notate(tick, unit, tick || 1)),
        logarithmic: true,
    };
}

/** @param {Series} series @param {Axis} axis */
function histogramBars({ counter, points }, axis) {
    const bins = [...groupBy(points, ([value]) => Math.round(axis.place(value) * BINS))].map(
        ([place, inside]) => ({ place, inside, count: sumOf(inside, ([, count]) => count) }),
    );
    const tallest = largest(bins, ({ count }) => count);
    return bins.map(({ place, inside, count }) => {
        // A lone outlier must stay visible.
        const height = Math.max(count / tallest, 0.06);
        const ends = [smallest, largest].map((end) =>
            formatNumber(
                end(inside, ([value]) => value),
                counter.unit,
            ),
        );
        const box = {
            x: percent((place - 0.45) / BINS),
            width: percent(0.9 / BINS),
            y: percent(1 - height),
            height: percent(height),
        };
        return shape(
            "rect",
            { ...box, rx: 1 },
            shape("title", {}, `${formatExact(count)} at ${distinct(ends).join(" … ")}`),
        );
    });
}

/** @param {Series} series @param {Axis} axis @param {string} tone @param {string} [name] */
function histogram(series, axis, tone, name) {
    const { counter } = series;
    // Runs are too few to have a tail.
    const keys = /** @type {SpreadKey[]} */ (counter.histogram ? ["median", "p99"] : ["median"]);
    const marks = keys.flatMap((key) =>
        counter[key] === undefined ? [] : { key, value: counter[key] },
    );
    const figures = marks.map(({ key, value }) =>
        fact(`${key === "median" ? "▲" : "△"} ${key}`, counterNumber(counter, value)),
    );
    return element(
        "div",
        `series ${tone} ${markOf(counter)}`,
        factList([name && nameLabel(name), ...figures]),
        shape(
            "svg",
            { role: "img", "aria-label": `Histogram of ${counter.key}` },
            segment("axis", [0, 0], [1, 0]),
            ...histogramBars(series, axis),
            ...marks.map(({ key, value }) =>
                pinned(
                    [clamp(axis.place(value), 0, 1), 0],
                    shape("path", { class: key, d: "M0,1 l3.5,6 h-7z" }),
                ),
            ),
        ),
    );
}

/** @param {Series[]} all */
function distributionCard(all) {
    const { scope, counter } = all[0];
    const axis = distributionAxis(all);
    const inOneRun = distinct(all.map((series) => runOf(series.scope))).length === 1;
    const nameOf = inOneRun ? pathOf : runLabel;
    const title = scope.kind === "command" && all.length > 1 ? "whole run" : pathOf(scope);
    const about = small(counter.histogram ? "calls" : "runs", axis.logarithmic && " · log scale");
    return card(
        "distribution",
        [nameLabel(title), about],
        ...all.map((series, i) =>
            histogram(series, axis, toneOf(i), all.length > 1 ? nameOf(series.scope) : undefined),
        ),
        shape("svg", { class: "ticks" }, ...tickLabels(axis)),
    );
}

/** @param {Profile} profile */
function distributionSection({ scopes }) {
    /** @type {Series[]} */
    const all = [];
    for (const scope of scopes)
        for (const counter of scope.counters.values()) {
            /** @type {Series["points"]} */
            const points = counter.histogram ?? (counter.samples ?? []).map((value) => [value, 1]);
            if (points.length > 1 || points[0]?.[1] > 1) all.push({ scope, counter, points });
        }
    if (!all.length) return undefined;
    const byCounter = groupBy(all, ({ counter }) => counter.key);
    const holder = element("div");
    const counter = chooser(
        "Counter",
        leadFirst([...byCounter.keys()], all[0].scope.kind),
        (key) => {
            const groups = groupBy(
                byCounter.get(key) ?? [],
                ({ scope }) => scope.baseline ?? scope,
            );
            fill(holder, [pagedList("grid", [...groups.values()], 6, distributionCard)]);
        },
    );
    return section("Distributions", [counter], holder);
}
