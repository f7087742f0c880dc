checks.push(function aRegionLeadsToItsSlowestCalls() {
    click("#regions .link", "97 ns ›");
    expect(
        "jump",
        [document.activeElement.id, column("#slowest-calls", "wall-time"), all(".expansion")],
        ["slowest-calls", ["97 ns"], []],
    );
    click("#regions .link", "500 ns ›");
    expect("tags", column("#slowest-calls", "tag"), ["18446744073709551615", ""]);
    expect("differences", column("#slowest-calls", "against a median call"), ["40 items", ""]);
    click("#slowest-calls .link", "400 ns ›");
    expect(
        "on the timeline",
        [document.activeElement.tagName, ...texts(".timeline .readout b").slice(0, 2)],
        ["CANVAS", "500 ns", "400 ns"],
    );
});

checks.push(function itemsThreadsAndRanksShow() {
    expect(
        "items",
        [column("#regions", "items each")[0], column("#regions", "items/s")[0]],
        ["12.5", "50.0M"],
    );
    enter(one("#regions select"), "per item");
    expect("per item", column("#regions", "wall-time"), ["20 ns", "", ""]);
    expect("all threads", texts("#regions .tree")[2], "solveall threads");
    expect("ranks", texts("#ranks td"), ["solve", "2", "100 ns", "200 ns", "300 ns", "rank 1"]);
    one("#ranks tbody tr").click();
    expect("threads", column(".expansion", "rank"), ["0", "1"]);
});

checks.push(function topDownAndPowerShow() {
    const slots = all(".top-down .stack i").map((part) =>
        round(part.getBoundingClientRect().width / boxOf(".top-down .stack").width),
    );
    expect("slots", slots, [0.4, 0.1, 0.2, 0.3]);
    expect("energy and power", texts(".tiles .number"), ["2.00 s", "30.0 J", "15.0 W"]);
});
