// Arranges calls for the timeline: a track for each thread or engine, and lanes where they overlap.

/**
 * @typedef {{start: number, end: number, name: string, track: string, color: number,
 *   scopes: Scope[], values: Record<string, number>}} Span
 * @typedef {{track: string, first: boolean, top: number, spans: Span[], reach: number[]}} Lane
 *   Spans are in order of start; `reach` holds the latest end so far, so that it can be searched.
 */

const LANE_HEIGHT = 20;
const TRACK_GAP = 8;
const MOST_LANES = 32;

/** A layer that has no calls is shown as one. @param {Scope} scope @returns {Call[]} */
function callsOf(scope) {
    if (scope.calls) return scope.calls;
    return scope.kind === "layer" ? [{ start: scope.start, end: scope.end, track: "layers", values: {} }] : [];
}

/** Times are from the first start. @param {Scope[]} scopes @returns {Span[]} */
function spansOf(scopes) {
    const since = sinceEarliest(scopes.flatMap((scope) => callsOf(scope).flatMap((call) => call.start ?? [])));
    const colors = new Map();
    const spans = [];
    for (const scope of scopes)
        for (const { start, end, name = labelOf(scope), track = "calls", values } of callsOf(scope)) {
            if (start === undefined || end === undefined) continue;
            const owner = scope.kind === "engine" ? name : scope.name;
            if (!colors.has(owner)) colors.set(owner, colors.size);
            spans.push({ start: since(start), end: since(end), name, track, color: colors.get(owner), scopes: [scope], values });
        }
    return spans;
}

/** A fused record is a call of each of its layers. @param {Span} a @param {Span} b */
function sameRecord(a, b) {
    return a.start === b.start && a.end === b.end && a.name === b.name && a.scopes[0] !== b.scopes[0] &&
        b.scopes[0].kind === "layer" && b.scopes[0].parent === a.scopes[0].parent;
}

/** @param {string} track @param {Span[]} spans @returns {Lane[]} */
function lanesOfTrack(track, spans) {
    /** @type {Lane[]} */
    const lanes = [];
    let previous;
    for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
        if (previous && sameRecord(previous, span)) {
            previous.scopes.push(span.scopes[0]);
            continue;
        }
        previous = span;
        let lane = lanes.find(({ reach }) => reach[reach.length - 1] <= span.start) ?? lanes[MOST_LANES - 1];
        if (!lane) lanes.push((lane = { track, first: !lanes.length, top: 0, spans: [], reach: [] }));
        lane.spans.push(span);
        lane.reach.push(Math.max(span.end, lane.reach[lane.reach.length - 1] ?? span.end));
    }
    return lanes;
}

/** @param {Span[]} spans @returns {Lane[]} */
function lanesOf(spans) {
    const lanes = [...groupBy(spans, (span) => span.track)]
        .sort(([a], [b]) => NATURAL_ORDER.compare(a, b))
        .flatMap(([track, inside]) => lanesOfTrack(track, inside));
    let top = 0;
    for (const lane of lanes) {
        lane.top = top += lane.first ? TRACK_GAP : 0;
        top += LANE_HEIGHT;
    }
    return lanes;
}

/** The first span, from `low` on, that ends at or after `time`. @param {Lane} lane @param {number} time */
function firstReaching({ reach }, time, low = 0) {
    for (let high = reach.length; low < high; ) {
        const middle = (low + high) >> 1;
        if (reach[middle] < time) low = middle + 1;
        else high = middle;
    }
    return low;
}

/** The span at `time`, or else one within `slack` of it. @param {Lane} lane @param {number} time @param {number} slack */
function spanNear(lane, time, slack) {
    return [0, slack].map((distance) => {
        const span = lane.spans[firstReaching(lane, time - distance)];
        return span?.start <= time + distance ? span : undefined;
    }).find(Boolean);
}
