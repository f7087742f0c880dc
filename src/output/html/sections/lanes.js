// Arranges calls for the timeline: a track for each thread or engine, and lanes where they overlap.

/**
 * @typedef {{start: number, end: number, name: string, track: string, color: number,
 *   scopes: Scope[], values: Row, isTraced: boolean}} Span
 * @typedef {{track: string, first: boolean, top: number, spans: Span[], reach: number[]}} Lane
 *   Spans are in order of start; `reach` holds the latest end so far, so that it can be searched.
 */

const LANE_HEIGHT = 22;
const TRACK_TITLE_HEIGHT = 22;
const MOST_LANES = 32;

/** A layer that has no calls is shown as one. @param {Scope} scope @returns {Call[]} */
function tracedCalls({ calls, kind, start, end }) {
    return calls ?? (kind === "layer" ? [{ start, end, track: "layers", values: {} }] : []);
}

/** Those that the trace did not reach. @param {Scope} scope @returns {Call[]} */
function untracedSlowCalls({ slowest, calls = [] }) {
    const traced = slowest && new Set(calls.map(({ start, track }) => `${start} ${track}`));
    return slowest?.filter(({ start, track }) => !traced?.has(`${start} ${track}`)) ?? [];
}

/** @param {Scope[]} scopes @returns {Span[]} */
function spansOf(scopes) {
    const colors = new Map();
    /** @type {Span[]} */
    const spans = [];
    /** @type {(scope: Scope, call: Call, isTraced: boolean) => void} */
    const add = (
        scope,
        { start, end, name = labelOf(scope), track = "calls", values },
        isTraced,
    ) => {
        if (start === undefined || end === undefined) return;
        const owner = scope.kind === "engine" ? name : scope.name;
        if (!colors.has(owner)) colors.set(owner, colors.size);
        spans.push({
            start,
            end,
            name,
            track,
            color: colors.get(owner),
            scopes: [scope],
            values,
            isTraced,
        });
    };
    for (const scope of scopes) {
        for (const call of tracedCalls(scope)) add(scope, call, true);
        for (const call of untracedSlowCalls(scope)) add(scope, call, false);
    }
    return spans;
}

/** A fused record is a call of each of its layers. @param {Span} a @param {Span} b */
function sameRecord(a, b) {
    const [first, second] = [a.scopes[0], b.scopes[0]];
    const areSiblings =
        first !== second && second.kind === "layer" && second.parent === first.parent;
    return areSiblings && a.start === b.start && a.end === b.end && a.name === b.name;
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
        let lane =
            lanes.find(({ reach }) => reach[reach.length - 1] <= span.start) ??
            lanes[MOST_LANES - 1];
        if (!lane)
            lanes.push((lane = { track, first: !lanes.length, top: 0, spans: [], reach: [] }));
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
        lane.top = top += lane.first ? TRACK_TITLE_HEIGHT : 0;
        top += LANE_HEIGHT;
    }
    return lanes;
}

/**
 * When tracing stopped, on the tracks that reached TARE_TRACE's limit: the fullest.
 * @param {Span[]} spans
 */
function traceEnds(spans) {
    const tracks = [
        ...groupBy(
            spans.filter(({ isTraced }) => isTraced),
            ({ track }) => track,
        ),
    ];
    const most = largest(tracks, ([, inside]) => inside.length);
    const full = tracks.filter(([, inside]) => inside.length === most);
    return new Map(full.map(([track, inside]) => [track, largest(inside, ({ end }) => end)]));
}

/**
 * The first span, from `low` on, that ends at or after `time`.
 * @param {Lane} lane @param {number} time
 */
function firstReaching({ reach }, time, low = 0) {
    for (let high = reach.length; low < high; ) {
        const middle = (low + high) >> 1;
        if (reach[middle] < time) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * The span at `time` or nearest to it, and how far it is.
 * @param {Lane} lane @param {number} time
 */
function nearestSpan(lane, time) {
    const next = firstReaching(lane, time);
    const around = lane.spans.slice(Math.max(next - 1, 0), next + 1);
    return around
        .map((span) => ({ span, distance: Math.max(span.start - time, time - span.end, 0) }))
        .reduce((a, b) => (a.distance < b.distance ? a : b));
}
