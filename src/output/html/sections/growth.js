// Parameter scans: a curve for each family of commands or benchmarks.

/** @typedef {{scope: Scope, counter: Counter, x: number, y: number}} ScanPoint */

/** @param {Scope[]} scopes @param {string} key @returns {ScanPoint[]} */
function scanPoints(scopes, key) {
    return scopes
        .flatMap((scope) => {
            const counter = scope.counters.get(key);
            const y = counter?.median ?? counter?.mean ?? counter?.total;
            return counter && y !== undefined
                ? { scope, counter, x: scope.details.parameter_value, y }
                : [];
        })
        .sort((a, b) => a.x - b.x);
}

/** A minimum of zero or less runs off a logarithmic axis. @param {ScanPoint} point */
function extentOf({ y, counter: { min = y, max = y } }) {
    return [y, min > 0 ? min : y, max];
}

/**
 * Logarithmic if asked, unless a value is zero or less.
 * @param {number[]} values @param {string} unit @param {boolean} logarithmic
 */
function scanAxis(values, unit, logarithmic) {
    const [low, high] = [smallest(values, Number), largest(values, Number)];
    if (logarithmic && low > 0) return logAxis(values, unit);
    return linearAxis(
        Math.min(low, 0),
        Math.max(high * 1.05, 0),
        unit,
        5,
        values.every(Number.isInteger) ? 1 : 1e-6,
    );
}

/** @param {ScanPoint[]} points @param {Axis} across @param {Axis} up @param {string} tone */
function curve(points, across, up, tone) {
    /** @type {(point: ScanPoint, y?: number) => number[]} */
    const at = (point, y = point.y) => [across.place(point.x), clamp(up.place(y) || 0, 0, 1)];
    const dot = (/** @type {ScanPoint} */ { scope, counter, y }) =>
        shape(
            "circle",
            { r: 4, class: markOf(counter) },
            shape(
                "title",
                {},
                `${scope.name}: ${markedText(counter, formatNumber(y, counter.unit))}`,
            ),
        );
    return shape(
        "g",
        { class: `curve ${tone}` },
        ...points.slice(1).map((point, i) => segment("", at(points[i]), at(point))),
        ...points.map((point) =>
            segment("range", at(point, point.counter.min), at(point, point.counter.max)),
        ),
        ...points.map((point) => pinned(at(point), dot(point))),
    );
}

/** @param {Scope[]} scopes With one parameter. @param {string} key @param {boolean} logarithmic */
function scanCard(scopes, key, logarithmic) {
    const points = scanPoints(scopes, key);
    if (!points.length) return undefined;
    const { counter } = points[0];
    const inManyRuns =
        distinct(scopes.map((scope) => scope.parent ?? scope.details.side)).length > 1;
    const families = [
        ...groupBy(
            points,
            ({ scope }) => scope.details.family + (inManyRuns ? ` in ${runLabel(scope)}` : ""),
        ),
    ];
    const across = scanAxis(
        points.map(({ x }) => x),
        "count",
        logarithmic,
    );
    const up = scanAxis(points.flatMap(extentOf), counter.unit, logarithmic);
    const statistic = counter.median === undefined ? "mean" : "median";
    const each = scopes[0].kind === "benchmark" ? "an iteration" : "a run";
    return card(
        "",
        [],
        chart(
            across,
            String(scopes[0].details.parameter ?? "parameter"),
            up,
            `${key}, ${statistic} of ${each}`,
            families.map(([, family], i) => curve(family, across, up, toneOf(i))),
        ),
        factList([
            ...families.map(([name], i) => swatch(toneOf(i), name)),
            points.some(({ counter: { min, max } }) => min !== max) &&
                "Bars run from the minimum to the maximum.",
        ]),
    );
}

/** @param {Profile} profile */
function growthSection(profile) {
    const scanned = profile.scopes.filter(
        ({ details }) =>
            typeof details.family === "string" && typeof details.parameter_value === "number",
    );
    // The variants of one benchmark share a chart.
    const groups = [
        ...groupBy(scanned, ({ kind, details }) =>
            kind === "benchmark" ? details.family.split("/")[0] : details.parameter,
        ).values(),
    ].filter((group) => distinct(group.map(({ details }) => details.parameter_value)).length > 1);
    const keys = availableIn(groups.flat().map((scope) => scope.counters)).map(({ key }) => key);
    if (!keys.length) return undefined;
    const grid = element("div", "grid");
    const values = groups[0].map(({ details }) => details.parameter_value);
    const scales =
        largest(values, Number) > 20 * smallest(values, Number)
            ? ["logarithmic", "linear"]
            : ["linear", "logarithmic"];
    const counters = leadFirst(keys, scanned[0].kind);
    let [key, scale] = [counters[0], scales[0]];
    const draw = () =>
        fill(
            grid,
            groups.map((group) => scanCard(group, key, scale === "logarithmic")),
        );
    const tools = [
        chooser("Counter", counters, (chosen) => {
            key = chosen;
            draw();
        }),
        chooser("Scale", scales, (chosen) => {
            scale = chosen;
            draw();
        }),
    ];
    const fits = passage("growth");
    return section("Growth", tools, grid, fits && card("", [], fits));
}
