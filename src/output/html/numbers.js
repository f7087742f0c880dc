// Numbers as the text report writes them, marked by how far they can be believed.

/** @typedef {{status: string, source?: string, reason?: string}} Marked */

/** @type {Record<string, [number, string[]]>} */
const SCALES = {
    ns: [1000, [" ns", " µs", " ms", " s"]],
    bytes: [1024, [" B", " KiB", " MiB", " GiB", " TiB"]],
    nJ: [1000, [" nJ", " µJ", " mJ", " J", " kJ", " MJ"]],
    count: [1000, ["", "k", "M", "G", "T", "P", "E"]],
};
const EXACT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

/** @param {number} value */
function formatExact(value) {
    return EXACT.format(value);
}

/** @param {number} value @param {number} digits */
function significant(value, digits) {
    if (value === 0 || Math.abs(value) >= 10 ** digits - 0.5) return formatExact(Math.round(value));
    return value.toPrecision(digits);
}

/** Small whole numbers are exact. @param {number} value @param {string} unit @returns {string} */
function formatNumber(value, unit, digits = 3) {
    if (!["count", "ns", "bytes", "cycles", "ticks", "nJ"].includes(unit))
        return `${formatNumber(value, "count", digits)} ${printable(unit)}`;
    const [step, suffixes] = SCALES[unit] ?? SCALES.count;
    const exactBelow = suffixes[0] ? 1000 : 10000;
    if (Number.isInteger(value) && Math.abs(value) < exactBelow) return formatExact(value) + suffixes[0];
    let scale = 0;
    for (; Math.abs(value) >= 999.5 && scale < suffixes.length - 1; scale++) value /= step;
    return significant(value, digits) + suffixes[scale];
}

/** @param {number} value @param {string} [unit] */
function formatRatio(value, unit = "") {
    const text = Math.abs(value) >= 10000 ? formatNumber(value, "count") : significant(value, 3);
    return text + (unit && unit !== "%" ? " " : "") + unit;
}

/** @param {number} part @param {number} whole */
function formatShare(part, whole) {
    return whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : "";
}

/** @param {number} percent */
function formatChange(percent) {
    const size = Math.abs(percent);
    const text = size >= 1000 ? formatExact(Math.round(size)) : size.toFixed(size < 1 ? 2 : 1);
    return `${percent > 0 ? "+" : percent < 0 ? "-" : ""}${text}%`;
}

/** The classes that style a number or a bar. @param {Marked} item */
function markOf(item) {
    return item.source === "simulator" ? `${item.status} simulated` : item.status;
}

/** Signs that need no colour, as in the text report. @param {Marked} item @param {string} text */
function markedText(item, text) {
    if (item.status === "measured") return text;
    if (item.status === "estimated") return `~${text}`;
    return item.status === "apportioned" ? `${text}*` : `${text} (${printable(item.status)})`;
}

/** @param {Marked} item @param {string | undefined} text @param {string} [title] */
function marked(item, text, title) {
    if (item.status === "unavailable") return titled(element("span", "unavailable", "n/a"), item.reason);
    if (text === undefined) return undefined;
    return titled(element("span", `number ${markOf(item)}`, markedText(item, text)), title);
}

/** @param {Counter | undefined} counter @param {number | undefined} value */
function counterNumber(counter, value) {
    if (!counter || value === undefined) return counter && marked(counter, undefined);
    const exact = formatExact(value) + (counter.unit === "count" ? "" : ` ${counter.unit}`);
    return marked(counter, formatNumber(value, counter.unit), [exact, ...caveatsOf(counter)].join("; "));
}

/** @param {Metric | undefined} metric @param {number | undefined} value */
function metricNumber(metric, value) {
    return metric && marked(metric, value === undefined ? value : formatRatio(value, metric.unit), metric.formula);
}

/** @param {Counter} counter */
function caveatsOf(counter) {
    const { low, high, coverage, unit } = counter;
    const caveats = [];
    if (coverage !== undefined && coverage < 1) caveats.push(`counted ${formatShare(coverage, 1)} of the time`);
    if (low !== undefined && high !== undefined)
        caveats.push(`95% interval of the total ${formatNumber(low, unit)} … ${formatNumber(high, unit)}`);
    if (counter.shared_with) caveats.push(`shared with ${counter.shared_with.join(", ")}`);
    return caveats;
}

/** @param {Counter} counter */
function coverageOf(counter) {
    const covers = counter.covers === "thread" ? "calling thread only" : counter.covers;
    if (counter.source === "clock" || counter.source === "device") return counter.source;
    if (counter.inFirmware) return `whole core, interrupts included · ${counter.source}`;
    if (counter.event === "user-time" || counter.event === "system-time") return `${covers} · ${counter.source}`;
    const privilege = counter.privilege === "all" ? "user + kernel" : `${counter.privilege} only`;
    return `${privilege} · ${covers} · ${counter.source}`;
}

/** Explains the marks that the profile has. @param {Profile} profile */
function legend(profile) {
    const marks = new Set();
    for (const scope of profile.scopes)
        for (const counter of scope.counters.values())
            if (counter.status !== "unavailable") marks.add(counter.status).add(counter.source);
    /** @type {[Marked, string][]} */
    const meanings = [
        [{ status: "estimated" }, "estimated: scaled from part of the time, rounded, or predicted"],
        [{ status: "apportioned" }, "a share of a fused record"],
        [{ status: "measured", source: "simulator" }, "simulated, not counted by the CPU"],
    ];
    const used = meanings.filter(([item]) => marks.has(item.source ?? item.status));
    return used.length > 0 && element("p", "legend", ...used.map(([item, meaning]) =>
        element("span", "", marked(item, "123"), ` ${meaning}`)));
}

/** Round values from `low` to `high`, about `count` of them. @param {number} low @param {number} high @param {number} count */
function roundTicks(low, high, count) {
    const rough = Math.max((high - low) / count, 1);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step + 0);
}

/** With the digits that tell neighbours apart. @param {number[]} ticks @param {string} unit */
function tickLabels(ticks, unit) {
    const spacing = ticks.length > 1 ? ticks[1] - ticks[0] : Infinity;
    return ticks.map((tick) => {
        const digits = Math.ceil(Math.log10(Math.abs(tick) / spacing + 1)) + 1;
        return formatNumber(tick, unit, Math.min(Math.max(digits, 3), 16)).replace(/\.0+(?!\d)|(\.\d*[1-9])0+/, "$1");
    });
}
