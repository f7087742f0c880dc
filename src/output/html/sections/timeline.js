// The timeline: what is in view, and which call is selected.

const RULER_HEIGHT = 22;
const TALLEST_TIMELINE = 480;
const TALLEST_PRINTED_TIMELINE = 900;
/** How far the view runs on past a trace that was cut short, as a share of its length. */
const PAST_THE_CUT = 0.2;

class Timeline {
    /** @param {Scope[]} scopes Of one run, on one clock. */
    constructor(scopes) {
        const spans = spansOf(scopes);
        const regions = scopes.filter(({ kind }) => kind === "region");
        this.scopes = scopes;
        this.unit = scopes[0].clock;
        this.lanes = lanesOf(spans);
        this.calls = sumOf(regions, ({ count }) => count);
        this.traced = sumOf(regions, ({ calls }) => calls?.length);
        /** @type {Map<string, number>} */
        this.cuts = this.traced < this.calls ? traceEnds(spans) : new Map();

        this.start = smallest(spans, ({ start }) => start);
        const tracedFor =
            largest(spans, ({ end, isTraced }) => (isTraced ? end : undefined)) - this.start;
        this.from = this.start;
        this.length = Math.max(tracedFor * (this.cuts.size ? 1 + PAST_THE_CUT : 1), 1);
        this.end = Math.max(
            largest(spans, ({ end }) => end),
            this.from + this.length,
        );
        this.height = RULER_HEIGHT + this.lanes[this.lanes.length - 1].top + LANE_HEIGHT;
        /** @type {Span | undefined} */
        this.selected = undefined;

        this.canvas = Object.assign(element("canvas"), {
            tabIndex: 0,
            role: "application",
            ariaLabel: "Timeline",
        });
        const extent = styled(element("div", "", this.canvas), { height: `${this.height}px` });
        this.scroller = styled(element("div", "lanes", extent), {
            "max-height": `${TALLEST_TIMELINE}px`,
        });
        this.inView = element("output", "faint");
        this.readout = Object.assign(element("div", "readout"), { ariaLive: "polite" });
        this.scroller.addEventListener("scroll", () => this.draw());
        for (const name of ["resize", "repaint"]) addEventListener(name, () => this.draw());
        listenToTimeline(this);
        this.describe(undefined);
    }

    draw() {
        const isPrinted = document.documentElement.classList.contains("printing");
        const tallest = isPrinted ? TALLEST_PRINTED_TIMELINE : TALLEST_TIMELINE;
        this.canvas.style.height = `${Math.min(this.height, tallest)}px`;
        const context = this.canvas.clientWidth > 0 && this.canvas.getContext("2d");
        if (context) new TimelinePainter(this, context).paint();
        this.inView.value = `${formatTime(Math.round(this.length), this.unit)} in view`;
    }

    /** @param {number} from @param {number} length */
    view(from, length) {
        this.length = this.allowed(length);
        this.from = clamp(from, this.start, this.end - this.length);
        this.draw();
    }

    /** Zooming stops where whole units, or doubles, run out. @param {number} length */
    allowed(length) {
        return Math.min(Math.max(length, 8, this.end / 2 ** 40), this.end - this.start);
    }

    /** Around the selected call if it is in view. @param {number} factor */
    zoom(factor, around = this.focus()) {
        const length = this.allowed(this.length * factor);
        this.view(around - ((around - this.from) * length) / this.length, length);
    }

    focus() {
        const middle = this.selected && (this.selected.start + this.selected.end) / 2;
        const isInView =
            middle !== undefined && middle >= this.from && middle <= this.from + this.length;
        return isInView ? middle : this.from + this.length / 2;
    }

    /** @param {number} share Of what is in view. */
    pan(share) {
        this.view(this.from + share * this.length, this.length);
    }

    /** Fills the view with the selected call. */
    fit() {
        const { start, end } = this.selected ?? this;
        this.view(start - (end - start) / 10, (end - start) * 1.2);
    }

    /** @param {number} clientX */
    timeAt(clientX) {
        const { left, width } = this.canvas.getBoundingClientRect();
        return this.from + ((clientX - left) / width) * this.length;
    }

    /** @param {MouseEvent} event @param {number} slack In pixels. */
    spanAt({ clientX, clientY }, slack) {
        const y = clientY - this.canvas.getBoundingClientRect().top - RULER_HEIGHT;
        const depth = y + this.scroller.scrollTop;
        const lane =
            y >= 0 && this.lanes.find(({ top }) => depth >= top && depth < top + LANE_HEIGHT);
        if (!lane) return undefined;
        const { span, distance } = nearestSpan(lane, this.timeAt(clientX));
        return distance <= (slack * this.length) / this.canvas.clientWidth ? span : undefined;
    }

    /** @param {Span} span */
    laneOf(span) {
        return this.lanes.findIndex(
            ({ track, spans }) => track === span.track && spans.includes(span),
        );
    }

    /** Brings it into view too. @param {Span | undefined} span */
    select(span) {
        this.selected = span;
        this.describe(span);
        if (!span) return this.draw();
        const { top } = this.lanes[this.laneOf(span)];
        const lowest = top + LANE_HEIGHT + RULER_HEIGHT - this.canvas.clientHeight;
        this.scroller.scrollTop = clamp(this.scroller.scrollTop, lowest, top - TRACK_TITLE_HEIGHT);
        const isInView = span.end > this.from && span.start < this.from + this.length;
        this.view(isInView ? this.from : (span.start + span.end - this.length) / 2, this.length);
    }

    /**
     * Selects a neighbour, or to begin with the first call in view.
     * @param {number} along @param {number} down
     */
    step(along, down) {
        const { selected, lanes } = this;
        if (!selected) return this.select(nearestSpan(lanes[0], this.from).span);
        const lane = lanes[this.laneOf(selected) + down];
        if (!lane) return;
        const next = down
            ? nearestSpan(lane, this.focus()).span
            : lane.spans[lane.spans.indexOf(selected) + along];
        this.select(next ?? selected);
    }

    /** Takes the reader to a call. @param {Scope} scope @param {Call} call */
    reveal(scope, { start, track = "calls" }) {
        const spans = this.lanes.flatMap((lane) => (lane.track === track ? lane.spans : []));
        this.select(spans.find((span) => span.start === start && span.scopes[0] === scope));
        this.fit();
        this.scroller.scrollIntoView({ block: "center" });
        this.canvas.focus({ preventScroll: true });
    }

    /** @param {Span | undefined} span */
    describe(span) {
        const hint =
            "Point at a call, tap it or use the arrow keys. " +
            "Drag to pan; pinch or Ctrl + wheel to zoom.";
        fill(this.readout, span ? describeSpan(span, this.unit) : [element("small", "hint", hint)]);
    }
}

/** @param {Span} span @param {string} unit @returns {Child[]} */
function describeSpan({ name, track, start, end, scopes, values }, unit) {
    const owners = scopes.slice(0, 8).map(pathOf).join(", ");
    // A fused record's values are one layer's share, which the tables show.
    const counters = scopes.length === 1 ? availableIn([scopes[0].counters]) : [];
    const facts = [
        fact("lasts", formatTime(end - start, unit)),
        fact("starts at", formatTime(start, unit)),
        fact("on", track),
        owners !== name && fact(scopes[0].kind, owners),
        ...counters.map((counter) =>
            fact(counter.key, counterNumber(counter, rowValue(values, counter.key))),
        ),
    ];
    return [element("code", "", name), factList(facts)];
}

/** What it leaves out. @param {Timeline} timeline */
function timelineCaveat({ cuts, traced, calls, scopes }) {
    const { root } = scopes[0];
    const isSampled = scopes.some((scope) => slowestOf(scope)?.counter.status === "estimated");
    if (cuts.size)
        return element(
            "p",
            "cut",
            pill("warning", "cut short"),
            ` Only ${formatExact(traced)} of ${formatCount(calls, "call")} were traced. `,
            "Where it is hatched, only the slowest calls were kept. ",
            "A larger TARE_TRACE keeps more.",
            isSampled && " Calls that sampling skipped are missing throughout.",
        );
    return (
        root.details.system && (root.count ?? 1) > 1 && note("It shows one run, probes included.")
    );
}

/** One for each run that has times. @param {Profile} profile */
function timelinesOf({ scopes }) {
    const isTimed = (/** @type {Scope} */ scope) =>
        tracedCalls(scope).some(({ start, end }) => start !== undefined && end !== undefined);
    const groups = groupBy(scopes, (scope) => `${runOf(scope)?.id} ${scope.clock}`);
    return [...groups.values()]
        .filter((group) => group.some(isTimed))
        .map(
            (group) =>
                new Timeline(group.filter((scope) => scope.kind === "region" || isTimed(scope))),
        );
}

/** @param {Timeline[]} timelines */
function timelineSection(timelines) {
    const cards = timelines.map((timeline) => {
        const tools = controls(
            timeline.inView,
            button("+", () => timeline.zoom(0.5), "Zoom in"),
            button("−", () => timeline.zoom(2), "Zoom out"),
            button("Fit", () => timeline.fit(), "Fill the view with the selected call"),
            button("All", () => timeline.zoom(Infinity)),
        );
        const name = timelines.length > 1 && nameLabel(runLabel(timeline.scopes[0]));
        return card(
            "timeline",
            [name, tools],
            timelineCaveat(timeline),
            timeline.scroller,
            timeline.readout,
        );
    });
    return cards.length > 0 && section("Timeline", [], ...cards);
}
