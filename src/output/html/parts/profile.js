// The embedded profile, as in docs/profile.md, with its scopes linked into a tree.

/**
 * @typedef {Record<string, any>} Details
 * @typedef {Record<string, number>} Row A value for each counter's key.
 * @typedef {"mean" | "stddev" | "min" | "median" | "p99" | "p999" | "max"} SpreadKey
 * @typedef {Partial<Record<SpreadKey | "total" | "self" | "inclusive", number>> & {
 *   key: string, event: string, privilege: string, covers: string, source: string, status: string,
 *   unit: string, reason?: string, overhead?: number, low?: number, high?: number,
 *   coverage?: number, shared_with?: string[], samples?: number[], histogram?: [number, number][],
 *   breakdown?: Row, details?: Details, inFirmware?: boolean}} Counter
 * @typedef {Partial<Record<SpreadKey, number>> & {
 *   key: string, status: string, source?: string, value?: number, unit?: string, formula?: string,
 *   beside?: string, reason?: string, details?: Details}} Metric
 * @typedef {{pid?: number, tid?: number, cpu?: number, rank?: number, name?: string,
 *   count?: number, totals: Row}} Thread
 * @typedef {{start?: number, end?: number, track?: string, name?: string, values: Row}} Call
 * @typedef {Call & {number?: number, tag?: number | string, items?: number,
 *   differences?: string}} SlowCall
 * @typedef {{runs: number, counters: string[],
 *   functions: {name: string, object?: string, inclusive: number[]}[],
 *   paths: {parent: number | null, function: number, inclusive: number[]}[]}} Graph
 * @typedef {{counter: string, count: number, min: number, mean: number, max: number,
 *   slowest: number}} Ranks
 * @typedef {{id: number, parent?: Scope, root: Scope, depth: number, children: Scope[],
 *   kind: string, name: string, count?: number, start?: number, end?: number, clock: string,
 *   details: Details, counters: Map<string, Counter>, metrics: Map<string, Metric>,
 *   threads?: Thread[], calls?: Call[], slowest?: SlowCall[], graph?: Graph, ranks?: Ranks,
 *   baseline?: Scope}} Scope
 * @typedef {{judged: boolean, minor: boolean, interval: string, statistic: string,
 *   mark: string}} ComparisonNote
 * @typedef {ComparisonNote & {scope: Scope, baseline: Scope, counter: string, verdict: string,
 *   change_percent?: number, low?: number, high?: number, details: Details}} Comparison
 * @typedef {{id: string, severity: string, scope?: Scope, message?: string,
 *   advice?: string}} Finding
 * @typedef {{host: Details, details: Details, roots: Scope[], scopes: Scope[],
 *   comparisons: Comparison[], findings: Finding[]}} Profile
 *
 * @typedef {{name: string, wholeBelow: number,
 *   bands: {below: number, per: number, decimals: number, suffix: string}[]}} Notation
 * @typedef {{notations: Notation[], leastFactor: number, leads: {kind: string, counter: string}[],
 *   slowest: {scope: number, place: number, differences: string}[],
 *   ranks: (Ranks & {scope: number})[], comparisons: ComparisonNote[], isScan: boolean}} Notes
 */

/** @type {Notes} */
const NOTES = JSON.parse(embedded("notes"));

/** @param {string} id */
function embedded(id) {
    return document.getElementById(id)?.textContent ?? "";
}

/** @param {string} json @returns {Profile} with its scopes in the order of a walk of the tree */
function readProfile(json) {
    // A double would lose digits of these.
    const exact = json.replace(/"(start|end|longest_gap_start|tag)": (-?\d{16,})/g, '"$1": "$2"');
    const profile = { details: {}, ...JSON.parse(exact), roots: [] };
    const byId = new Map();
    for (const scope of profile.scopes) {
        byId.set(scope.id, scope);
        scope.parent = byId.get(scope.parent);
        scope.root = scope.parent?.root ?? scope;
        scope.depth = scope.parent?.kind === scope.kind ? scope.parent.depth + 1 : 0;
        scope.children = [];
        scope.details ??= {};
        scope.clock ??= "ns";
        scope.counters = keyed(scope.counters);
        scope.metrics = keyed(scope.metrics);
        markCounters(scope);
        (scope.parent?.children ?? profile.roots).push(scope);
    }
    for (const item of [...profile.comparisons, ...profile.findings]) {
        item.scope = byId.get(item.scope);
        item.baseline = byId.get(item.baseline);
        item.details ??= {};
        if (item.baseline) item.scope.baseline = item.baseline;
    }
    NOTES.comparisons.forEach((noted, i) => Object.assign(profile.comparisons[i], noted));
    for (const ranks of NOTES.ranks) byId.get(ranks.scope).ranks = ranks;
    for (const { scope, place, differences } of NOTES.slowest)
        byId.get(scope).slowest[place].differences = differences;
    profile.scopes = walk(profile.roots);
    for (const run of groupBy(profile.scopes, runOf).values()) startClockAtZero(run);
    profile.scopes.forEach(addInclusive);
    return profile;
}

/** A map, since a counter may be called "constructor". @param {Record<string, object>} entries */
function keyed(entries) {
    return new Map(Object.entries(entries).map(([key, value]) => [key, { ...value, key }]));
}

/** @param {Scope} scope */
function markCounters(scope) {
    for (const counter of scope.counters.values()) {
        counter.inFirmware = scope.root.details.system === "firmware";
        if (counter.source !== "simulator") continue;
        for (const metric of scope.metrics.values())
            if (metric.beside === counter.key || metric.formula?.includes(counter.event))
                metric.source = counter.source;
    }
}

/**
 * Cycles are the device's own. Nanoseconds count from an epoch that means nothing here, so every
 * table and the timeline take them from the run's first moment.
 * @param {Scope[]} run
 */
function startClockAtZero(run) {
    for (const [clock, scopes] of groupBy(run, (scope) => scope.clock)) {
        /** @type {{start?: number, end?: number}[]} */
        const timed = scopes.flatMap((scope) =>
            [scope, scope.calls ?? [], scope.slowest ?? []].flat(),
        );
        const starts = timed.flatMap(({ start }) => (start === undefined ? [] : BigInt(start)));
        const origin =
            clock === "ns" && starts.length ? starts.reduce((a, b) => (b < a ? b : a)) : 0n;
        const since = (/** @type {number | undefined} */ time) =>
            time === undefined ? time : Number(BigInt(time) - origin);
        for (const item of timed) [item.start, item.end] = [since(item.start), since(item.end)];
        for (const { details } of scopes)
            if (/^-?\d+$/.test(details.longest_gap_start))
                details.longest_gap_start = since(details.longest_gap_start);
    }
}

/** A function's counters leave out its callees, which the graph has. @param {Scope} scope */
function addInclusive({ graph, children }) {
    if (!graph) return;
    const byName = new Map(graph.functions.map((row) => [row.name, row]));
    for (const { kind, name, counters } of children)
        for (const counter of kind === "function" ? counters.values() : [])
            counter.inclusive = byName.get(name)?.inclusive[graph.counters.indexOf(counter.key)];
}

/** Its command, or nothing for the scopes that have none. @param {Scope} scope */
function runOf({ root }) {
    return root.kind === "command" ? root : undefined;
}

/** Layers that share a name are told apart by their place in the network. @param {Scope} scope */
function labelOf({ name, details }) {
    return details.index === undefined ? name : `${details.index} ${name}`;
}

/** The two sides of a diff often have one name. @param {Scope} scope */
function runLabel({ root }) {
    return String(root.details.side ?? root.name);
}

/** The names of the scopes of its kind that hold it. @param {Scope} scope */
function parentsOf(scope) {
    let text = "";
    for (let at = scope, count = 0; at.depth && at.parent && count++ < 8; at = at.parent)
        text = `${labelOf(at.parent)} › ${text}`;
    return text;
}

/** @param {Scope} scope */
function pathOf(scope) {
    return parentsOf(scope) + labelOf(scope);
}

/**
 * Names that tell these scopes apart.
 * @param {Scope[]} scopes @returns {(scope: Scope) => string}
 */
function namerOf(scopes) {
    const inManyRuns = distinct(scopes.map(runOf)).length > 1;
    return (scope) => {
        if (scope.kind === "command") return runLabel(scope);
        return pathOf(scope) + (inManyRuns ? ` in ${runLabel(scope)}` : "");
    };
}

/**
 * The first of each key that has a number anywhere among `maps`.
 * @template {Counter | Metric} T @param {Map<string, T>[]} maps @returns {T[]}
 */
function availableIn(maps) {
    const found = new Map();
    for (const map of maps)
        for (const item of map.values())
            if (item.status !== "unavailable" && !found.has(item.key)) found.set(item.key, item);
    return [...found.values()];
}

/** The key of the counter that says most about a kind of scope. @param {string} kind */
function leadOf(kind) {
    return NOTES.leads.find((lead) => lead.kind === kind)?.counter;
}

/** @param {string[]} keys @param {string} kind */
function leadFirst(keys, kind) {
    return distinct([...keys.filter((key) => key === leadOf(kind)), ...keys]);
}

/** @param {Row} row @param {string} key */
function rowValue(row, key) {
    return Object.hasOwn(row, key) ? Number(row[key]) : undefined;
}
