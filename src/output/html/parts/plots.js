// Axes and drawings. Places are percentages, so that a plot fits any width and its text keeps its
// size.

/**
 * @typedef {{place: (value: number) => number, ticks: number[], labels: string[]}} Axis Places run
 *   from 0 to 1.
 */

const TONES = 8;
const MOST_LOG_TICKS = 6;

/** @param {number} share */
function percent(share) {
    return `${(100 * share).toFixed(3)}%`;
}

/** @param {number} index */
function toneOf(index) {
    return `c${index % TONES}`;
}

/**
 * @param {string} tag @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function shape(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    return fill(made, children);
}

/**
 * Between two places, as [x, y] from the lower left.
 * @param {string} className @param {number[]} from @param {number[]} to
 */
function segment(className, [x1, y1], [x2, y2]) {
    const ends = { x1: percent(x1), y1: percent(1 - y1), x2: percent(x2), y2: percent(1 - y2) };
    return shape("line", { class: className, ...ends });
}

/** Shapes in pixels around a place. @param {number[]} place @param {Child[]} shapes */
function pinned([x, y], ...shapes) {
    return shape("svg", { x: percent(x), y: percent(1 - y) }, ...shapes);
}

/**
 * Round values, `most` steps or fewer.
 * @param {number} low @param {number} high @param {number} most
 */
function roundTicks(low, high, most, finest = 1) {
    const rough = Math.max((high - low) / most, finest);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const first = Math.ceil(low / step);
    const ticks = Array.from(
        { length: Math.floor(high / step) - first + 1 },
        (_, i) => (first + i) * step + 0,
    );
    return { ticks, step };
}

/** @param {number} low @param {number} high @param {string} unit @returns {Axis} */
function linearAxis(low, high, unit, most = 4, finest = 1) {
    if (low === high) return { place: () => 0.5, ticks: [low], labels: [formatNumber(low, unit)] };
    // Sizes are round in KiB or MiB, not in bytes.
    const per = unit === "bytes" ? 1024 ** Math.floor(Math.log2(Math.max(high, 1)) / 10) : 1;
    const { ticks, step } = roundTicks(low / per, high / per, most, finest / per);
    return {
        place: (value) => (value - low) / (high - low),
        ticks: ticks.map((tick) => tick * per),
        labels: ticks.map((tick) => notate(tick * per, unit, (step * per) / 10)),
    };
}

/**
 * Round values from `low` to `high`, evenly apart on a logarithmic scale.
 * @param {number} low @param {number} high @param {string} unit
 */
function logTicks(low, high, unit) {
    const base = unit === "bytes" ? 2 : 10;
    const [first, last] = [low, high].map((end) => Math.floor(Math.log(end) / Math.log(base)));
    const powers = Array.from({ length: last - first + 1 }, (_, i) => base ** (first + i));
    const within = (/** @type {number[]} */ ticks) =>
        ticks.filter((tick) => tick >= low && tick <= high);
    const fine = within(powers.flatMap((power) => [power, 2 * power, 5 * power]));
    if (base === 10 && fine.length <= MOST_LOG_TICKS) return fine;
    const stride = Math.ceil(within(powers).length / MOST_LOG_TICKS);
    return within(powers).filter((_, i) => i % stride === 0);
}

/**
 * Around values that are all above zero.
 * @param {number[]} values @param {string} unit @returns {Axis}
 */
function logAxis(values, unit) {
    const [least, most] = [smallest(values, Math.log10), largest(values, Math.log10)];
    const margin = Math.max(0.15, (0.9 - (most - least)) / 2);
    const [low, high] = [least - margin, most + margin];
    const ticks = logTicks(10 ** low, 10 ** high, unit);
    const labels = ticks.map((tick) => notate(tick, unit, tick / 10));
    return { place: (value) => (Math.log10(value) - low) / (high - low), ticks, labels };
}

/** Under a drawing. @param {Axis} axis */
function tickLabels({ ticks, labels, place }) {
    return ticks.map((tick, i) =>
        pinned([place(tick), 0], shape("text", { y: 18, class: "middle" }, labels[i])),
    );
}

/**
 * @param {Axis} across @param {string} acrossTitle @param {Axis} up @param {string} upTitle
 * @param {Child[]} marks
 */
function chart(across, acrossTitle, up, upTitle, marks) {
    const drawing = shape(
        "svg",
        { role: "img", "aria-label": `${upTitle} against ${acrossTitle}` },
        ...up.ticks.map((tick) => segment("rule", [0, up.place(tick)], [1, up.place(tick)])),
        ...across.ticks.map((tick) =>
            segment("rule", [across.place(tick), 0], [across.place(tick), 1]),
        ),
        segment("axis", [0, 0], [1, 0]),
        ...up.ticks.map((tick, i) =>
            pinned([0, up.place(tick)], shape("text", { x: -8, y: 4, class: "end" }, up.labels[i])),
        ),
        ...tickLabels(across),
        ...marks,
    );
    return element("div", "chart", small(`↑ ${upTitle}`), drawing, small(`${acrossTitle} →`));
}

/**
 * Parts of a whole, side by side.
 * @param {Marked} item @param {[string, number, string][]} parts Tone, size and title.
 */
function stack(item, parts) {
    const pieces = parts.map(([tone, size, title]) =>
        styled(titled(element("i", tone), title), { "flex-grow": String(Math.max(size, 0)) }),
    );
    return element("span", `stack ${markOf(item)}`, ...pieces);
}
