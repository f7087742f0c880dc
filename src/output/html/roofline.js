// Each layer's MACs for a cycle against its MACs for a byte, under the device's peaks. Where the
// bytes are not known, the layers stand side by side instead.

/** @typedef {{layer: Scope, x: number, rate: Metric, y: number, toWin?: number}} RoofPoint */

const ROOF = { width: 720, height: 400, left: 58, right: 24, top: 14, bottom: 42, named: 8, drawn: 2000 };

/** Whole powers of ten around the values. @param {number[]} values @param {number} from @param {number} to */
function decadeAxis(values, from, to) {
    const low = Math.floor(-largest(values, (value) => -Math.log10(value)) - 0.05);
    const high = Math.ceil(largest(values, Math.log10) + 0.05);
    const step = Math.ceil((high - low) / 10);
    return {
        low: 10 ** low,
        high: 10 ** high,
        ticks: Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, i) => 10 ** (low + i * step)),
        place: (/** @type {number} */ value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low),
    };
}

/** @param {Scope} run */
function roofPoints(run) {
    const layers = run.children.filter((layer) => layer.kind === "layer" && (layer.metrics.get("macs-per-cycle")?.value ?? 0) > 0);
    const byBytes = layers.some((layer) => layer.metrics.has("macs-per-byte"));
    /** @type {RoofPoint[]} */
    const points = layers.flatMap((layer, i) => {
        const rate = layer.metrics.get("macs-per-cycle");
        const x = byBytes ? layer.metrics.get("macs-per-byte")?.value : i + 1;
        return rate?.value && x ? { layer, x, rate, y: rate.value, toWin: layer.metrics.get("cycles-to-win")?.value } : [];
    });
    return { byBytes, points: points.sort((a, b) => (b.toWin ?? 0) - (a.toWin ?? 0)) };
}

/** @param {RoofPoint} point @param {string} key */
function roofFigure({ layer }, key) {
    const metric = layer.metrics.get(key);
    if (metric?.value === undefined) return "";
    return markedText(metric, key === "cycles-to-win" ? formatNumber(metric.value, "count") : formatRatio(metric.value, metric.unit));
}

/** @param {Scope} run @param {RoofPoint[]} points @param {boolean} byBytes */
function roofChart(run, points, byBytes) {
    const macs = Number(run.details?.peak_macs), bandwidth = byBytes ? Number(run.details?.peak_bandwidth) : NaN;
    const right = ROOF.width - ROOF.right, base = ROOF.height - ROOF.bottom;
    const known = (/** @type {number[]} */ values) => values.filter((value) => value > 0);
    const last = largest(points, ({ x }) => x) + 1;
    const across = byBytes ? decadeAxis(known([...points.map(({ x }) => x), macs / bandwidth]), ROOF.left, right)
        : { low: 0, high: last, ticks: [], place: (/** @type {number} */ x) => ROOF.left + ((right - ROOF.left) * x) / last };
    const up = decadeAxis(known([...points.map(({ y }) => y), macs]), base, ROOF.top);
    const roofAt = (/** @type {number} */ x) => Math.min(macs || Infinity, bandwidth * x || Infinity, up.high);
    const corners = bandwidth ? [Math.max(across.low, up.low / bandwidth), Math.min(across.high, (macs || up.high) / bandwidth)] : [across.low];
    const roof = [...corners, ...(macs ? [across.high] : [])].map((x) => `${across.place(x)},${up.place(roofAt(x))}`);
    const most = largest(points, ({ toWin }) => toWin);
    const dots = points.slice(0, ROOF.drawn).map((point, rank) => {
        const x = across.place(point.x), y = up.place(point.y), isNamed = rank < ROOF.named && point.toWin;
        const figures = [["macs-per-cycle", "MACs a cycle"], ["macs-per-byte", "MACs a byte"], ["roof-share", "of its roof"], ["cycles-to-win", "cycles to win"]]
            .filter(([key]) => point.layer.metrics.has(key)).map(([key, words]) => `${roofFigure(point, key)} ${words}`);
        return shape("g", { class: `${point.layer.details?.roof === "memory" ? "on-memory" : "on-compute"} ${point.rate.status === "estimated" ? "hollow" : ""}` },
            shape("title", {}, `${labelOf(point.layer)}: ${figures.join(", ")}`),
            !!isNamed && shape("line", { class: "gap", x1: x, x2: x, y1: y, y2: up.place(roofAt(point.x)) }),
            shape("circle", { cx: x, cy: y, r: (isNamed ? 8 : 4) + (most > 0 ? 5 * Math.sqrt((point.toWin ?? 0) / most) : 0) }),
            !!isNamed && shape("text", { class: "rank", x, y: y + 4, "text-anchor": "middle" }, String(rank + 1)));
    });
    return shape("svg", { viewBox: `0 0 ${ROOF.width} ${ROOF.height}`, role: "img", "aria-label": `Roofline of ${run.name}` },
        ...up.ticks.flatMap((tick) => [
            shape("line", { class: "rule", x1: ROOF.left, x2: right, y1: up.place(tick), y2: up.place(tick) }),
            shape("text", { x: ROOF.left - 8, y: up.place(tick) + 4, "text-anchor": "end" }, tickLabel(tick))]),
        ...across.ticks.flatMap((tick) => [
            shape("line", { class: "rule", x1: across.place(tick), x2: across.place(tick), y1: ROOF.top, y2: base }),
            shape("text", { x: across.place(tick), y: base + 16, "text-anchor": "middle" }, tickLabel(tick))]),
        shape("text", { x: (ROOF.left + right) / 2, y: ROOF.height - 6, "text-anchor": "middle" }, byBytes ? "MACs for each byte" : "layers, in order"),
        shape("text", { transform: `translate(12,${(ROOF.top + base) / 2}) rotate(-90)`, "text-anchor": "middle" }, "MACs for each cycle"),
        (macs > 0 || bandwidth > 0) && shape("polyline", { class: "roof", points: roof.join(" ") }),
        ...dots.reverse());
}

/** @param {number} power of ten */
function tickLabel(power) {
    return power < 0.001 || power > 1e6 ? power.toExponential(0) : formatExact(power);
}

/** @param {Scope} run */
function rooflineCard(run) {
    const { points, byBytes } = roofPoints(run);
    if (!points.length) return [];
    const peaks = [["peak_macs", "MACs"], ["peak_bandwidth", "bytes"]].filter(([key]) => run.details?.[key] !== undefined)
        .map(([key, unit]) => `${formatExact(Number(run.details?.[key]))} ${unit}`);
    const ranked = points.filter(({ toWin }) => toWin).slice(0, ROOF.named);
    const hidden = run.children.filter(({ kind }) => kind === "layer").length - Math.min(points.length, ROOF.drawn);
    return element("figure", "card roofline",
        element("figcaption", "", nameLabel(runLabel(run)), element("small", "",
            peaks.length ? `peaks: ${peaks.join(" and ")} a cycle` : "--peak-macs and --peak-bandwidth draw the roof",
            hidden > 0 && ` · not drawn: ${formatExact(hidden)} of its layers`)),
        roofChart(run, points, byBytes),
        ranked.length > 0 && element("ol", "", ...ranked.map((point) => element("li", "", nameLabel(point.layer.name), element("small", "",
            `${roofFigure(point, "cycles-to-win")} cycles to win, at ${roofFigure(point, "roof-share")} of the ${point.layer.details?.roof} roof`)))));
}

/** @param {Profile} profile */
function rooflineSection(profile) {
    const cards = profile.roots.flatMap(rooflineCard);
    return cards.length > 0 && section("roofline", "Roofline", [], ...cards);
}
