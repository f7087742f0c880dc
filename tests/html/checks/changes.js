checks.push(function theConclusionLeads() {
    const answer = one("#changes .answer .item");
    expect("verdict", [answer.className, answer.firstChild.textContent], ["item bad", "more:"]);
    expect(
        "conclusion",
        ["+300% (+100% … 16×)", HOSTILE].map((part) => answer.textContent.includes(part)),
        [true, true],
    );
    expect("caveat", one("#changes .caveats").textContent.includes("not paired"), true);
    expect("images", all("img").length, 0);
});

checks.push(function changesAreToScale() {
    const [whole, regions] = all("#changes table");
    expect("row", texts("td", whole), [
        "instructions:u",
        "more",
        "+300%",
        "",
        "+100% … 16×",
        "1,000",
        "4,000",
    ]);
    expect("scale", texts(".ends span", whole), ["÷20", "0%", "20×"]);
    // Twice, four times and sixteen times lie at one, two and four steps.
    const offsets = (table) => {
        const [zero, range] = all("line", table);
        const places = [range.x1, table.querySelector("svg svg").x, range.x2];
        return places.map((place) => place.baseVal.value - zero.x1.baseVal.value);
    };
    const [step] = offsets(whole);
    expect(
        "interval",
        offsets(whole).map((offset) => round(offset / step)),
        [1, 2, 4],
    );
    expect("a quarter and a half", round(offsets(regions)[0] / offsets(regions)[1]), 2);
    expect("calls", column("#changes", "calls"), ["1 → 2"]);
    expect(
        "runs share an axis",
        all(".distribution .series").map((series) => all("rect", series).length),
        [3, 3],
    );
});
