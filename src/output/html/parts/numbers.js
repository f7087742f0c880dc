// Numbers as text. The rules are those of base/notation.c, which hands them over in the notes.

/** @param {string} name */
function notationNamed(name) {
    return NOTES.notations.find((notation) => notation.name === name);
}

/** @param {Notation} notation @param {number} value */
function bandOf(notation, value) {
    return notation.bands.find(({ below }) => Math.abs(value) < below);
}

/** @param {number} value @param {number} decimals */
function fixed(value, decimals) {
    const digits = String(Math.round(Math.abs(value) * 10 ** decimals));
    const padded = digits.padStart(decimals + 1, "0");
    const point = padded.length - decimals;
    const whole = padded.slice(0, point).replace(/\B(?=(\d{3})+$)/g, ",");
    const sign = value < 0 && digits !== "0" ? "-" : "";
    return sign + whole + (decimals ? `.${padded.slice(point)}` : "");
}

/**
 * @param {number} value @param {string} name Of a notation; any other is written as a count.
 * @param {number} [step] The smallest difference to show, in place of three digits.
 */
function notate(value, name, step) {
    const notation = notationNamed(name) ?? NOTES.notations[0];
    const band = bandOf(notation, value);
    if (!band) return Number.isFinite(value) ? "huge" : "";
    const isWhole = Number.isInteger(value) && Math.abs(value) < notation.wholeBelow;
    if (step === undefined)
        return fixed(value / band.per, isWhole ? 0 : band.decimals) + band.suffix;
    const decimals = Math.max(0, Math.min(12, Math.ceil(Math.log10(band.per / step) - 1e-9)));
    return fixed(value / band.per, decimals).replace(/\.0+$|(\.\d*[1-9])0+$/, "$1") + band.suffix;
}

/** With every digit that is known. @param {number} value */
function formatExact(value) {
    if (Math.abs(value) >= 2 ** 53) return notate(value, "count");
    return Number.isInteger(value) ? fixed(value, 0) : fixed(value, 3).replace(/\.?0+$/, "");
}

/** A time, a size or an energy. @param {string} unit */
function isQuantity(unit) {
    return ["ns", "bytes", "nJ"].includes(unit);
}

/** For a column or a label that says what is counted. @param {number} value @param {string} unit */
function formatNumber(value, unit) {
    if (isQuantity(unit)) return notate(value, unit);
    const isKnown = ["count", "cycles", "ticks"].includes(unit);
    return notate(value, "count") + (isKnown ? "" : ` ${unit}`);
}

/** A length of time or a moment, always with its unit. @param {number} time @param {string} unit */
function formatTime(time, unit) {
    return unit === "ns" ? notate(time, unit) : `${formatExact(time)} ${unit}`;
}

/** @param {number} value @param {string} [unit] */
function formatRatio(value, unit = "") {
    return notate(value, "ratio") + (unit && unit !== "%" ? " " : "") + unit;
}

/** @param {number} part @param {number} whole */
function formatShare(part, whole) {
    return whole > 0 ? notate((100 * part) / whole, "share") : "";
}

/** @param {number} value @param {string} unit */
function formatDifference(value, unit) {
    return (value > 0 ? "+" : "") + formatNumber(value, unit);
}

/** @param {number} percent */
function formatChange(percent) {
    if (percent >= NOTES.leastFactor) return notate(percent / 100 + 1, "factor");
    return (percent > 0 ? "+" : "") + notate(percent, "change");
}

/** @param {number} count @param {string} noun */
function formatCount(count, noun) {
    return `${formatExact(count)} ${noun}${count === 1 ? "" : "s"}`;
}
