// The embedded profile, as in docs/profile.md, with its scopes linked into a tree.

/**
 * @typedef {Record<string, string | number>} Details
 * @typedef {"mean" | "stddev" | "min" | "median" | "p99" | "max"} SpreadKey
 * @typedef {SpreadKey | "total" | "self"} Statistic
 * @typedef {Partial<Record<Statistic, number>> & {
 *   key: string, event: string, privilege: string, covers: string, source: string, status: string,
 *   unit: string, reason?: string, raw?: number, overhead?: number, low?: number, high?: number,
 *   coverage?: number, shared_with?: string[], samples?: number[], histogram?: [number, number][],
 *   breakdown?: {regions: number, probes: number, outside: number}, details?: Details,
 *   inFirmware?: boolean}} Counter
 * @typedef {Partial<Record<SpreadKey, number>> & {
 *   key: string, status: string, source?: string, value?: number, unit?: string, formula?: string,
 *   beside?: string, reason?: string, details?: Details}} Metric
 * @typedef {{pid?: number, tid?: number, cpu?: number, name?: string, count?: number,
 *   totals: Record<string, number>}} Thread
 * @typedef {number | string} Time Digits in a string where a double would lose some.
 * @typedef {{start?: Time, end?: Time, track?: string, name?: string,
 *   values: Record<string, number>}} Call
 * @typedef {{id: number, parent?: Scope, root: Scope, depth: number, children: Scope[], kind: string,
 *   name: string, count?: number, start?: Time, end?: Time, clock?: string, details?: Details,
 *   counters: Map<string, Counter>, metrics: Map<string, Metric>, threads?: Thread[],
 *   calls?: Call[]}} Scope
 * @typedef {{scope: Scope, baseline: Scope, counter: string, change_percent?: number, low?: number,
 *   high?: number, verdict: string, details?: Details}} Comparison
 * @typedef {{id: string, severity: string, scope?: Scope, message?: string, advice?: string}} Finding
 * @typedef {{host: Details, details?: Details, roots: Scope[], scopes: Scope[],
 *   comparisons: Comparison[], findings: Finding[]}} Profile
 */

/** @param {string} json @returns {Profile} with its scopes in the order of a walk of the tree */
function readProfile(json) {
    const profile = JSON.parse(json.replace(/"(start|end)": (-?\d{16,})/g, '"$1": "$2"'));
    const byId = new Map();
    profile.roots = [];
    for (const scope of profile.scopes) {
        byId.set(scope.id, scope);
        scope.parent = byId.get(scope.parent);
        scope.root = scope.parent?.root ?? scope;
        scope.depth = scope.parent?.kind === scope.kind ? scope.parent.depth + 1 : 0;
        scope.children = [];
        scope.counters = keyed(scope.counters);
        scope.metrics = keyed(scope.metrics);
        for (const counter of scope.counters.values()) counter.inFirmware = scope.root.details?.system === "firmware";
        markSimulatedMetrics(scope);
        (scope.parent?.children ?? profile.roots).push(scope);
    }
    for (const item of [...profile.comparisons, ...profile.findings]) {
        item.scope = byId.get(item.scope);
        item.baseline = byId.get(item.baseline);
    }
    profile.scopes = [];
    for (const stack = [...profile.roots].reverse(); stack.length; ) {
        const scope = stack.pop();
        profile.scopes.push(scope);
        for (let i = scope.children.length; i--; ) stack.push(scope.children[i]);
    }
    return profile;
}

/** A map, since a counter may be called "constructor". @param {Record<string, object>} entries */
function keyed(entries) {
    return new Map(Object.entries(entries).map(([key, value]) => [key, { ...value, key }]));
}

/** @param {Scope} scope */
function markSimulatedMetrics(scope) {
    for (const counter of scope.counters.values())
        if (counter.source === "simulator")
            for (const metric of scope.metrics.values())
                if (metric.beside === counter.key || metric.formula?.includes(counter.event))
                    metric.source = counter.source;
}

/** Layers that share a name are told apart by their place in the network. @param {Scope} scope */
function labelOf({ name, details }) {
    return details?.index === undefined ? name : `${details.index} ${name}`;
}

/** The two sides of a diff often have one name. @param {Scope} scope */
function runLabel({ root }) {
    return String(root.details?.side ?? root.name);
}

/** Its name after those of the scopes of its kind that hold it. @param {Scope} scope */
function pathOf(scope) {
    const names = [labelOf(scope)];
    for (let at = scope; at.depth && at.parent && names.length < 8; at = at.parent)
        names.unshift(labelOf(at.parent));
    return names.join(" › ");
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

/** Puts the counter that the profile is about first. @param {string[]} keys @param {Profile} profile */
function headlineFirst(keys, { details }) {
    const headline = keys.find((key) => key === details?.headline || key.split(":")[0] === details?.headline);
    return headline === undefined ? keys : [...new Set([headline, ...keys])];
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
    return groups;
}

/** @template T @param {T[]} items @param {(item: T) => number | undefined} valueOf */
function largest(items, valueOf) {
    return items.reduce((most, item) => Math.max(most, valueOf(item) ?? -Infinity), -Infinity);
}

/** @param {Record<string, number>} row @param {string} key */
function rowValue(row, key) {
    return Object.hasOwn(row, key) ? Number(row[key]) : undefined;
}

/** Measures times exactly from the earliest. @param {Time[]} times @returns {(time: Time) => number} */
function sinceEarliest(times) {
    const origin = times.reduce((least, time) => (BigInt(time) < least ? BigInt(time) : least),
        BigInt(times[0] ?? 0));
    return (time) => Number(BigInt(time) - origin);
}
