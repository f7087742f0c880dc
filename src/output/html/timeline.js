// The timeline. A frame draws at most a span for each pixel of the lanes in view, however many there are.

const RULER_HEIGHT = 24;
const TALLEST_TIMELINE = 520;
const COLOR_COUNT = 8;

class Timeline {
    /** @param {Span[]} spans @param {string} unit */
    constructor(spans, unit) {
        this.unit = unit;
        this.lanes = lanesOf(spans);
        this.length = Math.max(largest(spans, (span) => span.end), 1);
        this.from = 0;
        this.to = this.length;
        this.gutter = 0;
        this.width = 1;

        const height = RULER_HEIGHT + this.lanes[this.lanes.length - 1].top + LANE_HEIGHT + TRACK_GAP;
        this.canvas = Object.assign(element("canvas"), { tabIndex: 0, ariaLabel: "Timeline" });
        this.canvas.style.height = `${Math.min(height, TALLEST_TIMELINE)}px`;
        const extent = element("div", "", this.canvas);
        extent.style.height = `${height}px`;
        this.scroller = element("div", "lanes", extent);
        this.scroller.style.maxHeight = `${TALLEST_TIMELINE}px`;
        this.tip = Object.assign(element("div", "tip"), { hidden: true });
        this.range = element("output", "faint");
        this.listen();
    }

    listen() {
        const { canvas } = this;
        canvas.addEventListener("wheel", (event) => {
            const zooming = event.ctrlKey || event.metaKey;
            const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
            if (zooming) this.zoom(2 ** (Math.max(-50, Math.min(50, event.deltaY)) / 100), this.timeAt(event));
            else if (sideways) this.pan((event.deltaX || event.deltaY) / this.width);
            if (zooming || sideways) event.preventDefault();
        }, { passive: false });
        canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
        canvas.addEventListener("pointermove", (event) =>
            event.buttons ? this.pan(-event.movementX / this.width) : this.hover(event));
        canvas.addEventListener("pointerleave", () => (this.tip.hidden = true));
        canvas.addEventListener("dblclick", (event) => {
            const { start, end } = this.spanAt(event) ?? { start: 0, end: this.length };
            this.view(start - (end - start) / 10, (end - start) * 1.2);
        });
        canvas.addEventListener("keydown", (event) => this.press(event));
        this.scroller.addEventListener("scroll", () => this.draw());
        for (const name of ["resize", "repaint"]) addEventListener(name, () => this.draw());
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        if (event.ctrlKey || event.metaKey || event.altKey) return;
        if (event.key === "+" || event.key === "=") this.zoom(0.5);
        else if (event.key === "-") this.zoom(2);
        else if (event.key === "0") this.zoom(Infinity);
        else if (event.key === "ArrowLeft") this.pan(-0.2);
        else if (event.key === "ArrowRight") this.pan(0.2);
    }

    /** @param {number} from @param {number} length */
    view(from, length) {
        length = this.allowed(length);
        this.from = Math.max(0, Math.min(from, this.length - length));
        this.to = this.from + length;
        this.tip.hidden = true;
        this.draw();
    }

    /** Zooming stops where whole units, or doubles, run out. @param {number} length */
    allowed(length) {
        return Math.min(Math.max(length, 8, this.length / 2 ** 40), this.length);
    }

    /** @param {number} factor */
    zoom(factor, around = (this.from + this.to) / 2) {
        const length = this.allowed((this.to - this.from) * factor);
        this.view(around - ((around - this.from) * length) / (this.to - this.from), length);
    }

    /** @param {number} share Of what is in view. */
    pan(share) {
        this.view(this.from + share * (this.to - this.from), this.to - this.from);
    }

    /** @param {MouseEvent} event */
    timeAt(event) {
        const x = event.clientX - this.canvas.getBoundingClientRect().left - this.gutter;
        return this.from + (x / this.width) * (this.to - this.from);
    }

    /** @param {number} time */
    xOf(time) {
        return this.gutter + Math.max(0, Math.min(1, (time - this.from) / (this.to - this.from))) * this.width;
    }

    /** @param {MouseEvent} event */
    spanAt(event) {
        const y = event.clientY - this.canvas.getBoundingClientRect().top - RULER_HEIGHT;
        const depth = y + this.scroller.scrollTop;
        const lane = this.lanes.find(({ top }) => depth >= top && depth < top + LANE_HEIGHT);
        const time = this.timeAt(event);
        const slack = (2 * (this.to - this.from)) / this.width;
        return lane && y >= 0 && time >= this.from - slack ? spanNear(lane, time, slack) : undefined;
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const { tip } = this;
        const span = this.spanAt(event);
        tip.hidden = !span;
        if (!span) return;
        fill(tip, describeSpan(span, this.unit));
        tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
        const below = event.clientY + 18 + tip.offsetHeight < innerHeight;
        tip.style.top = `${below ? event.clientY + 18 : event.clientY - 10 - tip.offsetHeight}px`;
    }

    draw() {
        const { canvas } = this;
        const context = canvas.getContext("2d");
        if (!context || !canvas.clientWidth) return;
        canvas.width = canvas.clientWidth * devicePixelRatio;
        canvas.height = canvas.clientHeight * devicePixelRatio;
        context.scale(devicePixelRatio, devicePixelRatio);
        const style = getComputedStyle(canvas);
        const color = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
        const palette = Array.from({ length: COLOR_COUNT }, (_, i) => color(`c${i}`));
        context.font = `11px ${style.fontFamily}`;
        context.textBaseline = "middle";
        const characters = largest(this.lanes, (lane) => lane.track.length);
        this.gutter = Math.round(Math.min(characters * 7 + 16, canvas.clientWidth / 5));
        this.width = canvas.clientWidth - this.gutter - 1;

        const ticks = roundTicks(this.from, this.to, this.width / 100);
        context.fillStyle = color("line");
        for (const tick of ticks) context.fillRect(Math.round(this.xOf(tick)), 0, 1, canvas.clientHeight);
        const shift = RULER_HEIGHT - this.scroller.scrollTop;
        for (const lane of this.lanes) {
            const y = lane.top + shift;
            if (y < 0 || y > canvas.clientHeight) continue;
            this.drawLane(context, lane, y, palette, color("on-color"));
            context.fillStyle = color("text");
            if (lane.first) drawLabel(context, lane.track, 0, y, this.gutter - 6);
        }
        context.clearRect(0, 0, canvas.clientWidth, RULER_HEIGHT - 4);
        context.fillStyle = color("faint");
        tickLabels(ticks, this.unit).forEach((label, i) => {
            const half = context.measureText(label).width / 2;
            context.fillText(label, Math.min(this.xOf(ticks[i]) - half, canvas.clientWidth - 2 * half), 10);
        });
        this.range.value = `${formatTime(Math.round(this.to - this.from), this.unit)} in view`;
    }

    /**
     * @param {CanvasRenderingContext2D} context @param {Lane} lane @param {number} y
     * @param {string[]} palette @param {string} ink
     */
    drawLane(context, lane, y, palette, ink) {
        const perPixel = (this.to - this.from) / this.width;
        let drawnTo = 0;
        for (let i = firstReaching(lane, this.from); lane.spans[i]?.start <= this.to; ) {
            const span = lane.spans[i];
            const left = Math.max(Math.floor(this.xOf(span.start)), drawnTo);
            drawnTo = Math.max(Math.floor(this.xOf(span.end)), left + 1);
            const width = drawnTo - left;
            context.fillStyle = palette[span.color % COLOR_COUNT];
            context.fillRect(left, y, width > 3 ? width - 1 : width, LANE_HEIGHT - 2);
            if (width > 28) {
                context.fillStyle = ink;
                drawLabel(context, spanLabel(span), left + 4, y, width - 8);
            }
            i = firstReaching(lane, this.from + (drawnTo - this.gutter) * perPixel, i + 1);
        }
    }
}

/** Cut to fit. @param {CanvasRenderingContext2D} context @param {string} name @param {number} x @param {number} y @param {number} room */
function drawLabel(context, name, x, y, room) {
    const text = printable(name.slice(0, 400));
    const width = context.measureText(text).width;
    const shown = width <= room ? text : `${text.slice(0, Math.max((text.length * room) / width - 2, 1))}…`;
    context.fillText(shown, x, y + LANE_HEIGHT / 2 - 0.5, room);
}

/** A record is named after its layers too. @param {Span} span */
function spanLabel({ name, scopes }) {
    const layers = scopes.slice(0, 8).filter((scope) => scope.kind === "layer").map(labelOf).join(" + ");
    return layers && layers !== name ? `${layers} · ${name}` : name;
}

/** @param {number} time @param {string} unit */
function formatTime(time, unit) {
    return formatNumber(time, unit) + (unit === "ns" ? "" : ` ${unit}`);
}

/** @param {Span} span @param {string} unit @returns {Child[]} */
function describeSpan({ name, track, start, end, scopes, values }, unit) {
    const owners = scopes.slice(0, 8).map(pathOf).join(", ");
    /** @type {[string, Child][]} */
    const rows = [["on", track], ["starts", `${formatExact(start)} ${unit} in`], ["lasts", formatTime(end - start, unit)]];
    if (owners !== name) rows.unshift([scopes[0].kind, owners]);
    // A fused record's values are one layer's share, which the tables show.
    for (const counter of scopes.length === 1 ? scopes[0].counters.values() : []) {
        const value = rowValue(values, counter.key);
        if (value !== undefined) rows.push([counter.key, counterNumber(counter, value)]);
    }
    return [element("b", "", name.slice(0, 400)),
        element("dl", "", ...rows.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]))];
}

/** @param {Scope[]} scopes All on one clock. @param {boolean} named */
function timelineCard(scopes, named) {
    const spans = spansOf(scopes);
    const timeline = new Timeline(spans, scopes[0].clock ?? "ns");
    return element("article", "card timeline",
        element("h3", "", named && nameLabel(runLabel(scopes[0])),
            element("small", "", "Drag to pan, Ctrl + wheel to zoom, double-click to fit a call"),
            element("span", "controls", timeline.range, button("+", () => timeline.zoom(0.5), "Zoom in"),
                button("−", () => timeline.zoom(2), "Zoom out"), button("All", () => timeline.zoom(Infinity)))),
        timeline.scroller, timeline.tip);
}

/** @param {Profile} profile */
function timelineSection(profile) {
    const timed = profile.scopes.filter((scope) =>
        callsOf(scope).some((call) => call.start !== undefined && call.end !== undefined));
    const groups = [...groupBy(timed, ({ root, clock }) => `${root.kind === "command" && root.id} ${clock}`).values()];
    const cards = element("div");
    const more = paged(cards, groups, 4, (scopes) => timelineCard(scopes, groups.length > 1));
    more.addEventListener("click", repaint);
    return groups.length > 0 && section("timeline", "Timeline", [], cards, more);
}

/** A canvas has a size and colours only once it is in the page. */
function repaint() {
    dispatchEvent(new Event("repaint"));
}
