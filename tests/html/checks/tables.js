checks.push(function tablesSortAndOpen() {
    const own = ["200", "~1.26M", "30", "*4,000", "n/a"];
    for (const order of [
        [1, 3, 0, 2, 4],
        [2, 0, 3, 1, 4],
        [0, 1, 2, 3, 4],
    ]) {
        click("#regions th button", "instructions:u");
        expect(
            "order",
            column("#regions", "instructions:u"),
            order.map((i) => own[i]),
        );
    }
    click("#regions th button", "instructions:u");
    enter(one("#regions select"), "mean");
    expect("sorted means", column("#regions", "instructions:u"), [
        "~126k",
        "*400",
        "20",
        "3",
        "n/a",
    ]);
    expect(
        "parents, out of the tree's order",
        column("#regions", "region")[0],
        "measured › estimated",
    );
    press("#regions tbody tr", "Enter");
    expect(
        "coverage",
        texts(".expansion li")[0],
        "instructions:u: user only · calling thread only · hardware; counted 50.0% of the time",
    );
});

checks.push(function filteringKeepsTheSort() {
    click("#intervals th button", "instructions:u");
    enter(one("#intervals input"), "VAL 1");
    expect("rows", column("#intervals", "interval"), [
        "interval 10",
        "interval 12",
        "interval 1",
        "interval 11",
    ]);
    expect("arrow", one("#intervals [aria-sort]").textContent, "instructions:u");
    enter(one("#intervals input"), "nothing");
    expect("none", texts("#intervals .note"), ["No name matches."]);
});
