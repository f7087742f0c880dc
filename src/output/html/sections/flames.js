// The flame graph: callers above their callees, each as wide as its count.

const FRAME_HEIGHT = 21;
/** Narrower frames, as a share of the width, are left out until a caller is zoomed. */
const NARROWEST_FRAME = 0.002;
const NARROWEST_LABEL = 30;

/** @typedef {Side | "change"} FrameWidth */

class FlameGraph {
    constructor() {
        this.root = this.zoomed = this.current = newFrame("all");
        /** @type {FrameWidth} */
        this.width = "after";
        /** @type {Marked} */
        this.counter = { status: "measured" };
        this.isDiff = false;
        /** @type {string[]} */
        this.objects = [];
        /** @type {((name: string) => boolean) | undefined} */
        this.matches = undefined;
        /** @type {Map<StackFrame, HTMLElement>} */
        this.boxes = new Map();
        /** @type {WeakMap<EventTarget, StackFrame>} */
        this.frames = new WeakMap();
        this.area = element("div");
        this.view = Object.assign(element("div", "flames", this.area), {
            tabIndex: 0,
            role: "application",
            ariaLabel: "Flame graph",
        });
        this.readout = Object.assign(element("div", "readout"), { ariaLive: "polite" });
        this.legend = element("div");

        const frameOf = (/** @type {Event} */ { target }) =>
            target ? this.frames.get(target) : undefined;
        this.view.addEventListener("pointerover", (event) => this.point(frameOf(event)));
        this.view.addEventListener("click", (event) => this.zoom(frameOf(event)));
        this.view.addEventListener("keydown", (event) => this.press(event));
    }

    /** @param {Scope} scope @param {string} key */
    show({ graph, baseline, counters }, key) {
        if (!graph) return;
        const before = baseline?.graph?.counters.includes(key) ? baseline.graph : undefined;
        this.isDiff = before !== undefined;
        this.counter = counters.get(key) ?? { status: "measured", source: "simulator" };
        this.root = framesOf(key, graph, before);
        this.objects = objectsOf(this.root);
        this.zoom(this.root);
    }

    /** @param {StackFrame} frame */
    sizeOf(frame) {
        return frame[this.isDiff ? this.width : "after"];
    }

    /** @param {StackFrame} [frame] */
    zoom(frame) {
        if (!frame) return;
        this.zoomed = this.current = frame;
        this.draw();
    }

    /** @param {StackFrame} [frame] */
    point(frame) {
        if (!frame) return;
        this.boxes.get(this.current)?.classList.remove("current");
        this.current = frame;
        this.boxes.get(frame)?.classList.add("current");
        fill(this.readout, [element("code", "", frame.name), factList(this.describe(frame))]);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const { current } = this;
        const drawn = (/** @type {StackFrame[]} */ frames) =>
            frames.filter((frame) => this.boxes.has(frame));
        const siblings = drawn(current.parent?.children ?? []);
        /** @type {Record<string, () => void>} */
        const actions = {
            ArrowUp: () => this.point(current.parent),
            ArrowDown: () => this.point(drawn(current.children)[0]),
            ArrowLeft: () => this.point(siblings[siblings.indexOf(current) - 1]),
            ArrowRight: () => this.point(siblings[siblings.indexOf(current) + 1]),
            Enter: () => this.zoom(current),
            Escape: () => this.zoom(this.root),
        };
        if (runKey(event, actions))
            this.boxes.get(this.current)?.scrollIntoView({ block: "nearest" });
    }

    /** @param {StackFrame} frame @returns {Child[]} */
    describe(frame) {
        const { before, after, object } = frame;
        const count = (/** @type {number} */ value, format = formatNumber) =>
            marked(this.counter, format(value, "count"));
        const own = ownCount(frame, "after");
        if (!this.isDiff)
            return [
                fact("with callees", count(after)),
                fact("share", formatShare(after, this.root.after)),
                fact("self", count(own)),
                fact("in", object),
            ];
        return [
            fact("change", changeOfFrame(frame)),
            fact("before", count(before)),
            fact("after", count(after)),
            fact("difference", count(after - before, formatDifference)),
            fact("in itself", count(own - ownCount(frame, "before"), formatDifference)),
            fact("in", object),
        ];
    }

    /** Each frame in view, with its left edge and width as shares. */
    layOut() {
        const whole = this.sizeOf(this.zoomed);
        const placed = [{ frame: this.zoomed, left: 0, width: 1 }];
        for (const { frame, left } of placed) {
            let edge = left;
            for (const child of frame.children.sort((a, b) => this.sizeOf(b) - this.sizeOf(a))) {
                const width = this.sizeOf(child) / whole;
                if (whole > 0 && width >= NARROWEST_FRAME)
                    placed.push({ frame: child, left: edge, width });
                edge += width;
            }
        }
        for (let frame = this.zoomed.parent; frame; frame = frame.parent)
            placed.push({ frame, left: 0, width: 1 });
        return placed;
    }

    draw() {
        const placed = this.layOut();
        const { objects } = this;
        const pixels = this.view.clientWidth || innerWidth;
        const greatest = largest(placed, ({ frame }) => Math.abs(frame.after - frame.before));
        this.boxes.clear();
        for (const { frame, left, width } of placed) {
            const difference = frame.after - frame.before;
            const tone = this.isDiff
                ? difference > 0
                    ? "grew"
                    : "shrank"
                : frame.object
                  ? toneOf(objects.indexOf(frame.object))
                  : "rest";
            const strength = this.isDiff ? Math.sqrt(Math.abs(difference) / greatest || 0) : 0.6;
            const label =
                width * pixels > NARROWEST_LABEL &&
                frame.name + (this.isDiff && difference ? ` ${changeOfFrame(frame)}` : "");
            const box = styled(element("div", tone, label), {
                left: percent(left),
                width: percent(width),
                top: `${frame.depth * FRAME_HEIGHT}px`,
                "--strength": percent(0.55 * strength),
            });
            box.classList.toggle(
                "dimmed",
                this.matches ? !this.matches(frame.name) : frame.depth < this.zoomed.depth,
            );
            this.boxes.set(frame, box);
            this.frames.set(box, frame);
        }
        fill(this.area, [...this.boxes.values()]);
        const rows = largest(placed, ({ frame }) => frame.depth) + 1;
        this.area.style.height = `${rows * FRAME_HEIGHT}px`;
        const keys = this.isDiff
            ? [swatch("grew", "grew"), swatch("shrank", "shrank"), this.hiddenPaths()]
            : objects.flatMap((object, i) =>
                  placed.some(({ frame }) => frame.object === object)
                      ? swatch(toneOf(i), object)
                      : [],
              );
        fill(this.legend, [factList([this.matchedShare(), ...keys])]);
        this.point(this.current);
    }

    /** Paths that only the other side has have no width. */
    hiddenPaths() {
        const other = this.width === "after" ? "before" : "after";
        const isHidden = (/** @type {StackFrame} */ frame) =>
            this.sizeOf(frame) === 0 && frame[other] >= NARROWEST_FRAME * this.root[other];
        const hasHidden =
            this.width !== "change" && this.root[other] > 0 && walk([this.root]).some(isHidden);
        return hasHidden && `Some paths ran only ${other}: choose that width to see them.`;
    }

    /** A match inside another counts once. */
    matchedShare() {
        const { matches, root } = this;
        if (!matches) return undefined;
        const matched = new Map();
        for (const frame of walk([root]).reverse())
            matched.set(
                frame,
                frame.parent && matches(frame.name)
                    ? this.sizeOf(frame)
                    : sumOf(frame.children, (child) => matched.get(child)),
            );
        return fact("matched", formatShare(matched.get(root), this.sizeOf(root)));
    }
}

/** @param {StackFrame} frame */
function changeOfFrame({ before, after }) {
    if (before && after) return formatChange((100 * (after - before)) / before);
    return before ? "gone" : after ? "new" : formatChange(0);
}

/** @param {Profile} profile */
function flameSection({ scopes }) {
    const isDiff = (/** @type {Scope} */ scope) => Number(scope.baseline?.graph !== undefined);
    const graphs = scopes
        .filter(({ graph }) => graph?.paths.length)
        .sort((a, b) => isDiff(b) - isDiff(a));
    if (!graphs.length) return undefined;
    const flames = new FlameGraph();
    const nameOf = namerOf(graphs);
    /** @type {FrameWidth[]} */
    const widths = ["after", "before", "change"];
    const width = chooser("Width", widths, (chosen) => {
        flames.width = chosen;
        flames.zoom(flames.root);
    });
    const counter = element("span");
    let key = leadOf(graphs[0].kind);
    const scope = chooser(
        "Of",
        graphs,
        (chosen) => {
            const keys = chosen.graph?.counters ?? [];
            const ordered = distinct([...keys.filter((each) => each === key), ...keys]);
            fill(counter, [
                chooser("Counter", ordered, (picked) => flames.show(chosen, (key = picked))),
            ]);
            width.hidden = !isDiff(chosen);
        },
        (each) =>
            nameOf(each) +
            (isDiff(each) && each.baseline ? ` against ${runLabel(each.baseline)}` : ""),
    );
    const search = searchBox("Search", (matches) => {
        flames.matches = matches;
        flames.draw();
    });
    const hint = element(
        "small",
        "hint",
        "Click a function to zoom, and a caller to go back. Arrow keys move; Enter zooms.",
    );
    const paths = passage("paths");
    return section(
        "Flame graph",
        [scope, counter, width],
        card("", [hint, controls(search)], flames.readout, flames.view, flames.legend),
        paths && card("", [], paths),
    );
}
