checks.push(function layersLieUnderTheRoof() {
    const dots = all("#roofline .dot").map((dot) => {
        const { x, y } = dot.querySelector("svg");
        const isOnRoof = all(".roof").some((roof) =>
            roof.isPointInStroke(new DOMPoint(x.baseVal.value, y.baseVal.value)),
        );
        return `${dot.querySelector("title").textContent.split(":")[0]} ${isOnRoof}`;
    });
    expect("on the roof", dots.sort(), ["full true", "slope true", "slow false"]);
    expect("to win", texts("#roofline li small"), [
        "300 cycles to win, at 25.0% of the memory roof",
    ]);
});

checks.push(function cyclesAreTheDevicesOwn() {
    expect("starts", column("#layers", "start"), ["1,000", "1,100", "1,300"]);
    expect("shares", column("#layers", "share"), ["16.7%", "16.7%", "66.7%"]);
    expect("idle", column("#engines", "idle"), ["100 cycles"]);
    press("canvas", "ArrowRight");
    expect("on the timeline", texts(".timeline .readout b").slice(0, 2), [
        "100 cycles",
        "1,000 cycles",
    ]);
    expect("cut", one(".cut"), null);
});
