checks.push(function allTablesShareOneClock() {
    expect(
        "kernels",
        [column("#operators", "start"), column("#operators", "end")],
        [["30.0 s"], ["34.0 s"]],
    );
    expect("engines", column("#engines", "start").sort(), ["0 ns", "30.0 s"]);
    expect("idle", column("#engines", "idle").includes("2.00 s"), true);
    all("#engines tbody tr")
        .find((row) => row.textContent.includes("2.00 s"))
        .click();
    expect("gap", texts(".expansion .fact").includes("longest gap start 31.0 s"), true);
});

checks.push(function trackNamesAreWhole() {
    const drawn = [];
    one("canvas").getContext("2d").fillText = (text) => drawn.push(text);
    repaint();
    expect("name", drawn.includes("the worker that loads the training data"), true);
});
