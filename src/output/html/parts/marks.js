// Numbers marked by how far they can be believed, and what they cover.

/** @typedef {{status: string, source?: string, reason?: string}} Marked */

/** Signs that need no colour, as in the text report. */
const SIGNS = new Map([
    ["measured", ""],
    ["estimated", "~"],
    ["apportioned", "*"],
]);

/** The classes that style a number or a bar. @param {Marked} item */
function markOf({ status, source }) {
    return (
        (SIGNS.has(status) ? status : "estimated") + (source === "simulator" ? " simulated" : "")
    );
}

/** @param {Marked} item @param {string} text */
function markedText(item, text) {
    return (SIGNS.get(item.status) ?? "?") + text;
}

/** @param {Marked} item @param {string | undefined} text @param {string} [title] */
function marked(item, text, title) {
    if (item.status === "unavailable")
        return titled(element("span", "unavailable", "n/a"), item.reason);
    if (text === undefined) return undefined;
    return titled(element("span", `number ${markOf(item)}`, markedText(item, text)), title);
}

/** @param {Counter | undefined} counter @param {number | undefined} value */
function counterNumber(counter, value, format = formatNumber) {
    if (!counter || value === undefined) return counter && marked(counter, undefined);
    const exact = formatExact(value) + (counter.unit === "count" ? "" : ` ${counter.unit}`);
    return marked(counter, format(value, counter.unit), [exact, ...caveatsOf(counter)].join("; "));
}

/** @param {Metric | undefined} metric @param {number | undefined} value */
function metricNumber(metric, value) {
    const text = value === undefined ? value : formatRatio(value, metric?.unit);
    return metric && marked(metric, text, metric.formula);
}

/**
 * A number over a bar of its size.
 * @param {Counter | undefined} counter @param {number | undefined} value @param {number} most
 */
function gauge(counter, value, most) {
    const share = most > 0 ? Math.max(value ?? 0, 0) / most : 0;
    const bar = styled(element("i", counter && markOf(counter)), { width: percent(share) });
    return element("span", "gauge", bar, counterNumber(counter, value));
}

/** @param {Counter} counter */
function caveatsOf({ status, low, high, coverage = 1, unit, shared_with: partners, details }) {
    const hasInterval = low !== undefined && high !== undefined;
    return [
        !SIGNS.has(status) && status,
        details?.predicted && "a compiler's prediction",
        coverage < 1 && `counted ${formatShare(coverage, 1)} of the time`,
        hasInterval &&
            `95% interval of the total ${formatNumber(low, unit)} … ${formatNumber(high, unit)}`,
        partners && `shared with ${partners.join(", ")}`,
    ].flatMap((caveat) => caveat || []);
}

/** @param {Counter} counter */
function coverageOf({ covers, source, privilege, unit, inFirmware }) {
    if (source === "clock" || source === "device") return source;
    if (inFirmware) return `whole core, interrupts included · ${source}`;
    const extent = covers === "thread" ? "calling thread only" : `whole ${covers}`;
    if (isQuantity(unit) || covers === "socket") return `${extent} · ${source}`;
    return `${privilege === "all" ? "user + kernel" : `${privilege} only`} · ${extent} · ${source}`;
}

/** Explains the marks that the profile has. @param {Profile} profile */
function legend(profile) {
    const marks = new Set();
    for (const scope of profile.scopes)
        for (const { status, source } of scope.counters.values())
            if (status !== "unavailable")
                marks.add(SIGNS.has(status) ? status : "later").add(source);
    /** @type {[Marked, string][]} */
    const meanings = [
        [{ status: "estimated" }, "estimated: scaled from part of the time, rounded, or predicted"],
        [{ status: "apportioned" }, "a share of a joint record"],
        [{ status: "measured", source: "simulator" }, "simulated, not counted by the CPU"],
        [{ status: "later" }, "has a status that only a later tare knows"],
    ];
    const used = meanings.filter(([item]) => marks.has(item.source ?? item.status));
    return factList(
        used.map(([item, meaning]) =>
            element("span", "legend", marked(item, "123"), ` ${meaning}`),
        ),
    );
}
