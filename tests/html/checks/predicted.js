checks.push(function aPredictionGetsNoVerdict() {
    const layers = all("#changes table")[1];
    expect("sides", texts("th.side small", layers), ["predicted", "measured"]);
    expect("row", texts("td", layers.rows[1]), [
        "0 stem",
        "~+25.0%",
        "",
        "~4,000",
        "5,000",
        "+1,000",
    ]);
    expect("verdicts", one("#changes").textContent.includes("unresolved"), false);
    const [predicted, measured] = all(".gauge i", layers).map(
        (bar) => bar.getBoundingClientRect().width,
    );
    expect("bars", round(predicted / measured), 0.8);
    expect("timeline", one("canvas"), null);
});
