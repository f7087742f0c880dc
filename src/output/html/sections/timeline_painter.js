// Draws the timeline: at most a span for each pixel of the lanes in view, however many there are.

const HATCH_SPACING = 7;

class TimelinePainter {
    /** @param {Timeline} timeline @param {CanvasRenderingContext2D} context */
    constructor(timeline, context) {
        const { canvas } = timeline;
        this.timeline = timeline;
        this.context = context;
        this.width = canvas.clientWidth;
        this.height = canvas.clientHeight;
        this.style = getComputedStyle(canvas);
        this.palette = Array.from({ length: TONES }, (_, i) => this.color(toneOf(i)));
        this.ink = this.color("on-color");
        // Paper has finer dots than a screen.
        const density = Math.max(
            devicePixelRatio,
            document.documentElement.classList.contains("printing") ? 2 : 1,
        );
        canvas.width = this.width * density;
        canvas.height = this.height * density;
        context.scale(density, density);
        context.font = `12px ${this.style.fontFamily}`;
        context.textBaseline = "middle";
    }

    /** @param {string} name */
    color(name) {
        return this.style.getPropertyValue(`--${name}`);
    }

    /** @param {number} time */
    xOf(time) {
        return clamp((time - this.timeline.from) / this.timeline.length, 0, 1) * this.width;
    }

    paint() {
        const { context, width, height, timeline } = this;
        const { from, length, unit, cuts, selected } = timeline;
        const axis = linearAxis(from, from + length, unit, Math.max(width / 110, 2));
        context.fillStyle = this.color("line");
        for (const tick of axis.ticks) context.fillRect(Math.round(this.xOf(tick)), 0, 1, height);
        const selectedLane = selected && timeline.lanes[timeline.laneOf(selected)];
        for (const lane of timeline.lanes) {
            const y = lane.top + RULER_HEIGHT - timeline.scroller.scrollTop;
            if (y < 0 || y > height + TRACK_TITLE_HEIGHT) continue;
            const cut = cuts.get(lane.track);
            if (cut !== undefined && lane.first) this.hatch(this.xOf(cut), y - LANE_HEIGHT);
            if (cut !== undefined) this.hatch(this.xOf(cut), y);
            this.paintLane(lane, y);
            if (selected && lane === selectedLane) this.outline(selected, y);
            context.fillStyle = this.color("text");
            if (lane.first) this.label(lane.track, 0, y - LANE_HEIGHT + 2, width);
        }
        this.paintRuler(axis);
    }

    /** @param {Axis} axis */
    paintRuler({ ticks, labels }) {
        const {
            context,
            width,
            timeline: { unit },
        } = this;
        context.clearRect(0, 0, width, RULER_HEIGHT - 2);
        context.fillStyle = this.color("faint");
        let free = 0;
        ticks.forEach((tick, i) => {
            const text = labels[i] + (i === 0 && unit !== "ns" ? ` ${printable(unit)}` : "");
            const size = context.measureText(text).width;
            const left = clamp(this.xOf(tick) - size / 2, 0, width - size);
            if (left < free) return;
            context.fillText(text, left, 10);
            free = left + size + 8;
        });
    }

    /** @param {Lane} lane @param {number} y */
    paintLane(lane, y) {
        const {
            context,
            timeline: { from, length },
        } = this;
        let drawnTo = 0;
        for (let i = firstReaching(lane, from); lane.spans[i]?.start <= from + length; ) {
            const span = lane.spans[i];
            const left = Math.max(Math.floor(this.xOf(span.start)), drawnTo);
            drawnTo = Math.max(Math.floor(this.xOf(span.end)), left + 1);
            const width = drawnTo - left;
            context.fillStyle = this.palette[span.color % TONES];
            context.fillRect(left, y, width > 3 ? width - 1 : width, LANE_HEIGHT - 2);
            if (width > 32) {
                context.fillStyle = this.ink;
                this.label(spanLabel(span), left + 4, y, width - 8);
            }
            i = firstReaching(lane, from + (drawnTo * length) / this.width, i + 1);
        }
    }

    /** @param {Span} span @param {number} y */
    outline({ start, end }, y) {
        const { context } = this;
        const [left, right] = [this.xOf(start), this.xOf(end)];
        if (right === 0 || left === this.width) return;
        context.strokeStyle = this.color("text");
        context.lineWidth = 2;
        context.strokeRect(left, y, Math.max(right - left - 1, 1), LANE_HEIGHT - 2);
    }

    /** From `left` to the edge. @param {number} left @param {number} y */
    hatch(left, y) {
        const { context } = this;
        context.save();
        context.beginPath();
        context.rect(left, y, this.width - left, LANE_HEIGHT);
        context.clip();
        context.beginPath();
        for (
            let x = left - 2 * LANE_HEIGHT - (y % HATCH_SPACING);
            x < this.width;
            x += HATCH_SPACING
        ) {
            context.moveTo(x, y + LANE_HEIGHT);
            context.lineTo(x + LANE_HEIGHT, y);
        }
        Object.assign(context, {
            strokeStyle: this.color("caution"),
            globalAlpha: 0.4,
            lineWidth: 1,
        });
        context.stroke();
        context.restore();
    }

    /**
     * Cut to fit, and never squeezed.
     * @param {string} name @param {number} x @param {number} y @param {number} room
     */
    label(name, x, y, room) {
        let text = printable(name.slice(0, 400));
        for (let size; text.length > 2 && (size = this.context.measureText(text).width) > room; )
            text = `${text.slice(0, Math.max(Math.floor((text.length * room) / size) - 1, 1))}…`;
        this.context.fillText(text, x, y + LANE_HEIGHT / 2 - 0.5);
    }
}

/** A record is named after its layers too. @param {Span} span */
function spanLabel({ name, scopes }) {
    const layers = scopes
        .slice(0, 8)
        .filter(({ kind }) => kind === "layer")
        .map(labelOf)
        .join(" + ");
    return layers && layers !== name ? `${layers} · ${name}` : name;
}
