// The view starts as the 300 ns that were traced, and 60 more.
const canvas = one("canvas");
const selected = () => texts(".timeline .readout :is(code, b)");
const inView = () => one("output").textContent;
const at = (time, lane) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    return { clientX: left + (time / 360) * width, clientY: top + 54 + 22 * lane };
};
const point = (type, place, more) =>
    canvas.dispatchEvent(new PointerEvent(type, { ...place, ...more }));
const finger = (pointerId) => ({ pointerId, pointerType: "touch" });
const REQUEST = ["request", "300 ns", "0 ns", "thread 1", "300 ns"];
// A double cannot tell these times of day apart.
const PARSE = ["parse", "97 ns", "103 ns", "thread 1", "request › parse", "97 ns"];

checks.push(function aCutIsShown() {
    expect("warning", one(".cut").textContent.includes("Only 3 of 8 calls were traced"), true);
    const opacities = (time) =>
        canvas
            .getContext("2d")
            .getImageData((time / 360) * canvas.width, 74, 14, 1)
            .data.filter((_, i) => i % 4 === 3);
    const painted = [20, 120, 320].map((time) => [
        opacities(time).some(Boolean),
        opacities(time).every(Boolean),
    ]);
    expect("idle, busy and hatched", painted, [
        [false, false],
        [true, true],
        [true, false],
    ]);
});

checks.push(function aMouseHovers() {
    const hover = (time, lane) => point("pointermove", at(time, lane)) && selected();
    expect("calls", [hover(280, 0), hover(150, 1), hover(50, 1)], [REQUEST, PARSE, []]);
});

checks.push(function fingersTapDragAndPinch() {
    const tap = (time) =>
        ["pointerdown", "pointerup", "pointerleave"].map((type) =>
            point(type, at(time, 1), finger(1)),
        ) && selected();
    expect("a near tap", tap(100), PARSE);
    point("pointerdown", at(0, 0), finger(1));
    point("pointerdown", at(90, 0), finger(2));
    point("pointermove", at(180, 0), finger(2));
    for (const id of [1, 2]) point("pointerup", at(0, 0), finger(id));
    expect("pinched", [Math.round(parseInt(inView()) / 10), selected()], [18, PARSE]);
    point("pointerdown", at(300, 0), finger(1));
    point("pointermove", at(20, 0), finger(1));
    point("pointerup", at(20, 0), finger(1));
    expect("dragged by 140 ns", tap(210)[1], "50 ns");
});

checks.push(function keysWalkTheCalls() {
    const after = (...keys) => keys.map((key) => press("canvas", key)) && selected();
    expect("none", after("Escape", "0"), []);
    expect("first", after("ArrowRight"), REQUEST);
    expect("inside it", after("ArrowDown"), PARSE);
    expect("next", after("ArrowRight", "ArrowRight")[1], "50 ns");
    after("Enter");
    expect("fitted", inView(), "60 ns in view");
    after("+");
    expect("zoomed", inView(), "30 ns in view");
    click(".timeline button", "All");
    canvas.dispatchEvent(new WheelEvent("wheel", { ...at(180, 0), ctrlKey: true, deltaY: -50 }));
    expect("wheel", inView(), "636 ns in view");
});
