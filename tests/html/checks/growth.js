checks.push(function powersAreStraightLines() {
    const heights = () =>
        all(".curve").map((curve) => all("svg", curve).map((dot) => dot.y.baseVal.value));
    const [linear, square] = heights();
    const steps = [linear, square].flatMap(([a, b, c]) => [a - b, b - c]);
    expect(
        "slopes",
        steps.map((step) => round(step / steps[0])),
        [1, 1, 2, 2],
    );
    expect("they cross at 100", round(linear[1] - square[1]), 0);
    expect("families", texts("#growth li"), ["linear {n}", "square {n}"]);
    expect("fits", texts(".growth td:last-child"), ["n^1.00", "n^2.00"]);
    enter(one("#growth select"), "linear");
    const [a, b, c] = heights()[0];
    expect("on a linear scale", Math.round((b - c) / (a - b)), 10);
});
