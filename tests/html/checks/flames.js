const drawn = () =>
    all(".flames > div > div").map((frame) => [
        frame.textContent,
        round(frame.getBoundingClientRect().width / boxOf(".flames > div").width),
    ]);
const pointed = () => texts("#flame-graph .readout :is(code, b)");
const widthChooser = () => all("#flame-graph select").pop();

checks.push(function aDiffShowsBothSides() {
    expect("gate", texts(".answer .item b").pop(), "gate FAILED:");
    expect("after", drawn(), [
        ["all +100%", 1],
        ["main +100%", 1],
        ["parse +250%", 0.7],
        [`${HOSTILE} new`, 0.2],
    ]);
    enter(widthChooser(), "before");
    expect("before", drawn().slice(2), [
        ["parse +250%", 0.4],
        ["old gone", 0.4],
    ]);
    expect(
        "tones",
        all(".flames > div > div")
            .slice(2)
            .map(({ className }) => className),
        ["grew", "shrank"],
    );
    enter(widthChooser(), "change");
    expect(
        "change",
        drawn()
            .slice(2)
            .map(([, width]) => width),
        [0.56, 0.22, 0.22],
    );
    enter(widthChooser(), "after");
    expect("path", texts(".paths .item")[0], "+500 main > parse");
});

checks.push(function framesZoomAndAreFound() {
    click(".flames > div > div", "parse +250%");
    expect(
        "zoomed",
        drawn().map(([, width]) => width),
        [1, 1, 1],
    );
    expect("readout", pointed(), ["parse", "+250%", "200", "700", "+500", "+500", "app"]);
    for (const key of ["Escape", "ArrowDown", "ArrowDown", "ArrowRight"]) press(".flames", key);
    expect("by keys", pointed()[0], HOSTILE);
    enter(one("#flame-graph input"), "PARS");
    expect(
        "found",
        [texts(".flames > div > :not(.dimmed)"), texts("#flame-graph .fact").pop()],
        [["parse +250%"], "matched 70.0%"],
    );
});

checks.push(function slightPathsAreNoNews() {
    const graph = (runs, ...counts) => ({
        runs,
        counters: ["n"],
        functions: [{ name: "main" }, { name: "slight" }],
        paths: counts.map((count, i) => ({
            parent: i ? 0 : null,
            function: i,
            inclusive: [count],
        })),
    });
    const [main] = framesOf("n", graph(1, 100000, 6), graph(2, 200000)).children;
    expect("main", [main.before, main.after, main.change, main.children], [100000, 100000, 0, []]);
});
