// Each layer's MACs for a cycle against its MACs for a byte, under the device's peaks. Where the
// bytes are not known, the layers stand side by side instead.

/** @typedef {{layer: Scope, x: number, y: number, isEstimate: boolean, toWin: number}} RoofPoint */

const MOST_NUMBERED_LAYERS = 8;
const MOST_DRAWN_LAYERS = 2000;
const ROOF_FIGURES = [
    ["macs-per-cycle", "MACs a cycle"],
    ["macs-per-byte", "MACs a byte"],
    ["roof-share", "of its roof"],
    ["cycles-to-win", "cycles to win"],
];

/** Most to win first. @param {Scope[]} layers @param {boolean} byBytes @returns {RoofPoint[]} */
function roofPoints(layers, byBytes) {
    return layers
        .flatMap((layer, i) => {
            const rate = layer.metrics.get("macs-per-cycle");
            const [x = 0, y = 0] = [
                byBytes ? layer.metrics.get("macs-per-byte")?.value : i + 1,
                rate?.value,
            ];
            const toWin = layer.metrics.get("cycles-to-win")?.value ?? 0;
            return x > 0 && y > 0
                ? { layer, x, y, isEstimate: rate?.status === "estimated", toWin }
                : [];
        })
        .sort((a, b) => b.toWin - a.toWin)
        .slice(0, MOST_DRAWN_LAYERS);
}

/** @param {RoofPoint} point @param {string} key */
function roofFigure({ layer }, key) {
    const metric = layer.metrics.get(key);
    if (metric?.value === undefined) return "";
    const isCount = key === "cycles-to-win";
    return markedText(
        metric,
        isCount ? formatExact(Math.round(metric.value)) : formatRatio(metric.value, metric.unit),
    );
}

/** @param {RoofPoint} point @param {number} radius @param {number} [number] */
function roofDot(point, radius, number) {
    const figures = ROOF_FIGURES.filter(([key]) => roofFigure(point, key)).map(
        ([key, words]) => `${roofFigure(point, key)} ${words}`,
    );
    return [
        shape(
            "circle",
            { r: radius, class: point.isEstimate ? "estimated" : "" },
            shape("title", {}, `${labelOf(point.layer)}: ${figures.join(", ")}`),
        ),
        number !== undefined && shape("text", { class: "rank middle", y: 4 }, String(number)),
    ];
}

/**
 * A peak that is not known is infinite.
 * @param {Axis} across @param {Axis} up @param {number} macs @param {number} bandwidth
 */
function roofLines(across, up, macs, bandwidth) {
    const flat = up.place(macs);
    if (bandwidth === Infinity) return [macs < Infinity && segment("roof", [0, flat], [1, flat])];
    // On logarithmic axes the slope is straight: its place across, for a place up.
    const [x1, y1, x2, y2] = [1, 10].flatMap((x) => [across.place(x), up.place(x * bandwidth)]);
    const xAt = (/** @type {number} */ y) => x1 + ((y - y1) * (x2 - x1)) / (y2 - y1);
    const yAt = (/** @type {number} */ x) => y1 + ((x - x1) * (y2 - y1)) / (x2 - x1);
    const [left, ridge] = [xAt(0), xAt(Math.min(flat, 1))].map((x) => clamp(x, 0, 1));
    return [
        segment("roof", [left, yAt(left)], [ridge, yAt(ridge)]),
        macs < Infinity && segment("roof", [ridge, flat], [1, flat]),
    ];
}

/** @param {Scope} run @param {RoofPoint[]} points @param {boolean} byBytes */
function roofChart({ details }, points, byBytes) {
    const macs = Number(details.peak_macs) || Infinity;
    const bandwidth = (byBytes && Number(details.peak_bandwidth)) || Infinity;
    const known = (/** @type {number[]} */ values) =>
        values.filter((value) => value > 0 && value < Infinity);
    const last = largest(points, ({ x }) => x) + 1;
    const across = byBytes
        ? logAxis(known([...points.map(({ x }) => x), macs / bandwidth]), "count")
        : { place: (/** @type {number} */ x) => x / last, ticks: [], labels: [] };
    const up = logAxis(known([...points.map(({ y }) => y), macs]), "count");
    const dots = points.map((point, rank) => {
        const place = [across.place(point.x), up.place(point.y)];
        const roof = Math.min(up.place(Math.min(macs, bandwidth * point.x)), 1);
        const isNumbered = rank < MOST_NUMBERED_LAYERS && point.toWin > 0;
        const radius = (isNumbered ? 9 : 4) + 5 * Math.sqrt(point.toWin / points[0].toWin || 0);
        return shape(
            "g",
            { class: `dot ${toneOf(Number(point.layer.details.roof === "memory"))}` },
            isNumbered && segment("gap", place, [place[0], roof]),
            pinned(place, ...roofDot(point, radius, isNumbered ? rank + 1 : undefined)),
        );
    });
    const marks = [...roofLines(across, up, macs, bandwidth), ...dots.reverse()];
    return chart(
        across,
        byBytes ? "MACs for each byte" : "layers, in order",
        up,
        "MACs for each cycle",
        marks,
    );
}

/** @param {RoofPoint} point */
function rankedLayer(point) {
    const {
        name,
        details: { index, roof },
    } = point.layer;
    const [toWin, share] = ["cycles-to-win", "roof-share"].map((key) => roofFigure(point, key));
    return element(
        "li",
        "",
        nameLabel(name),
        index !== undefined && ` (layer ${index})`,
        small(`${toWin} cycles to win, at ${share} of the ${roof} roof`),
    );
}

/** @param {Scope} run */
function rooflineCard(run) {
    const layers = run.children.filter(({ kind }) => kind === "layer");
    const byBytes = layers.some(({ metrics }) => metrics.has("macs-per-byte"));
    const points = roofPoints(layers, byBytes);
    if (!points.length) return [];
    const peaks = [
        ["peak_macs", "MACs"],
        ["peak_bandwidth", "bytes"],
    ]
        .filter(([key]) => typeof run.details[key] === "number")
        .map(([key, unit]) => `${formatExact(run.details[key])} ${unit}`);
    const hidden = layers.length - points.length;
    const about = small(
        peaks.length
            ? `peaks: ${peaks.join(" and ")} a cycle`
            : "--peak-macs and --peak-bandwidth draw the roof",
        hidden > 0 && ` · not drawn: ${formatCount(hidden, "layer")}`,
    );
    const ranked = points
        .filter(({ toWin }) => toWin > 0)
        .slice(0, MOST_NUMBERED_LAYERS)
        .map(rankedLayer);
    return card(
        "",
        [nameLabel(runLabel(run)), about],
        element(
            "div",
            "roofline",
            roofChart(run, points, byBytes),
            ranked.length > 0 && element("ol", "", ...ranked),
        ),
    );
}

/** @param {Profile} profile */
function rooflineSection(profile) {
    const cards = profile.roots.flatMap(rooflineCard);
    return cards.length > 0 && section("Roofline", [], ...cards);
}
