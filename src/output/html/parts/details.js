// The `details` of a profile or a scope, each with its unit.

/** Those that have a place of their own on the page, or matter only to tare. */
const PLACED_DETAILS = new Set([
    "view",
    "headline",
    "side",
    "index",
    "before",
    "after",
    "map",
    "caveats",
    "same_percent",
    "round_ns",
    "family",
    "parameter",
    "parameter_value",
    "time_unit",
    "system",
]);

/** Those that are in the unit of the scope's clock. */
const TIME_DETAILS = new Set([
    "idle",
    "longest_gap",
    "longest_gap_start",
    "transfer_busy",
    "transfer_hidden",
    "compute_busy",
    "outside_layers",
    "outside_runs",
]);

/** @param {string} key @param {any} value @param {string} clock @returns {string} */
function formatDetail(key, value, clock) {
    if (typeof value === "object") return JSON.stringify(value);
    if (typeof value !== "number" || key === "seed") return String(value);
    if (TIME_DETAILS.has(key)) return formatTime(value, clock);
    if (key.endsWith("_ns")) return formatNumber(value, "ns");
    if (["moved_by", "grown_by"].includes(key)) return `${formatExact(value)} B`;
    return key === "address" ? `0x${value.toString(16)}` : formatExact(value);
}

/** @param {string} key */
function detailTitle(key) {
    return key.replace(/_ns$/, "").replaceAll("_", " ");
}

/** @param {Details} details */
function detailFacts(details, clock = "ns") {
    return Object.entries(details)
        .filter(
            ([key, value]) =>
                value !== undefined && !PLACED_DETAILS.has(key) && !/^gate_\d/.test(key),
        )
        .map(([key, value]) => fact(detailTitle(key), formatDetail(key, value, clock)));
}

/**
 * The unit of a scope's times: firmware's runs have a counter of them but no clock.
 * @param {Scope} scope
 */
function clockOf({ clock, start, counters }) {
    if (start !== undefined || counters.has("wall-time")) return clock;
    return availableIn([counters])[0]?.unit ?? clock;
}
