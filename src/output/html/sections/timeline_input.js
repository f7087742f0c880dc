// The timeline by mouse, touch and keyboard.

/** In pixels: how far a pointer may move in a tap, and how far it may miss a call. */
const TAP_TRAVEL = 5;
const MOUSE_SLACK = 3;
const FINGER_SLACK = 14;

/** @param {Timeline} timeline */
function listenToTimeline(timeline) {
    const { canvas } = timeline;
    listenToPointers(timeline);
    canvas.addEventListener("wheel", (event) => turnWheel(timeline, event), { passive: false });
    canvas.addEventListener("keydown", (event) => pressKey(timeline, event));
    canvas.addEventListener("dblclick", () => timeline.fit());
}

/** One pointer taps or drags, and two pinch. @param {Timeline} timeline */
function listenToPointers(timeline) {
    const { canvas } = timeline;
    /** @type {Map<number, number>} Where each pointer that is down was last. */
    const held = new Map();
    let travel = 0;
    const spanAt = (/** @type {PointerEvent} */ event) =>
        timeline.spanAt(event, event.pointerType === "touch" ? FINGER_SLACK : MOUSE_SLACK);

    canvas.addEventListener("pointerdown", ({ pointerId, clientX }) => {
        travel = held.size ? Infinity : 0;
        held.set(pointerId, clientX);
    });
    canvas.addEventListener("pointermove", (event) => {
        const { pointerId, clientX } = event;
        const last = held.get(pointerId);
        if (last === undefined) return timeline.describe(spanAt(event) ?? timeline.selected);
        const other = [...held].find(([id]) => id !== pointerId)?.[1];
        held.set(pointerId, clientX);
        travel += Math.abs(clientX - last);
        const apart = (/** @type {number} */ x) =>
            Math.max(Math.abs(x - (other ?? x)), 2 * FINGER_SLACK);
        if (other === undefined) timeline.pan((last - clientX) / canvas.clientWidth);
        else timeline.zoom(apart(last) / apart(clientX), timeline.timeAt(other));
    });
    canvas.addEventListener("pointerup", (event) => {
        if (held.delete(event.pointerId) && travel < TAP_TRAVEL) timeline.select(spanAt(event));
    });
    // This follows a cancelled touch too.
    canvas.addEventListener("pointerleave", ({ pointerId }) => {
        held.delete(pointerId);
        timeline.describe(timeline.selected);
    });
}

/** A plain turn scrolls the page. @param {Timeline} timeline @param {WheelEvent} event */
function turnWheel(timeline, event) {
    const { deltaX, deltaY, clientX } = event;
    if (event.ctrlKey || event.metaKey)
        timeline.zoom(2 ** (clamp(deltaY, -50, 50) / 100), timeline.timeAt(clientX));
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
        timeline.pan((deltaX || deltaY) / timeline.canvas.clientWidth);
    else return;
    event.preventDefault();
}

/** @param {Timeline} timeline @param {KeyboardEvent} event */
function pressKey(timeline, event) {
    const move = (/** @type {number} */ way) =>
        event.shiftKey ? timeline.pan(way / 5) : timeline.step(way, 0);
    runKey(event, {
        ArrowLeft: () => move(-1),
        ArrowRight: () => move(1),
        ArrowUp: () => timeline.step(0, -1),
        ArrowDown: () => timeline.step(0, 1),
        Enter: () => timeline.fit(),
        Escape: () => timeline.select(undefined),
        "+": () => timeline.zoom(0.5),
        "=": () => timeline.zoom(0.5),
        "-": () => timeline.zoom(2),
        0: () => timeline.zoom(Infinity),
    });
}
