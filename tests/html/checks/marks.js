checks.push(function warningsLead() {
    expect(
        "sections",
        all("section").map(({ id }) => id),
        ["summary", "run", "regions", "distributions", "intervals"],
    );
    expect("first finding", [texts(".finding .pill")[0], one(".finding").open], ["warning", true]);
    expect("reasons", texts(".gaps p"), [
        "cache-misses:u: this CPU has no such event",
        `instructions:u: ${HOSTILE}`,
    ]);
});

checks.push(function hostileNamesStayText() {
    expect("images", all("img").length, 0);
    expect("title", document.title, `${HOSTILE} · tare`);
    expect("name", texts("#regions .tree")[4], HOSTILE);
    expect("message", texts(".finding summary > span")[1], HOSTILE);
    expect("requests", performance.getEntriesByType("resource").length, 0);
});

checks.push(function numbersAreMarked() {
    expect("numbers", column("#regions", "instructions:u"), [
        "200",
        "~1.26M",
        "30",
        "*4,000",
        "n/a",
    ]);
    const styles = all("#regions td:nth-child(3) .gauge > span").map((cell) =>
        getComputedStyle(cell),
    );
    const looks = styles.map((style) => style.color + style.fontStyle + style.textDecorationLine);
    expect("distinct looks", new Set(looks).size, 5);
    expect("legend", all(".legend").length, 3);
    const cycles = { covers: "cpu", source: "hardware", privilege: "all", inFirmware: true };
    expect("firmware", coverageOf(cycles), "whole core, interrupts included · hardware");
});

checks.push(function plotsAreToScale() {
    const parts = all(".stack i").map((part) =>
        round(part.getBoundingClientRect().width / boxOf(".stack").width),
    );
    expect("breakdown", parts, [0.5, 0.1, 0.4]);
    expect("histogram", texts("rect", all(".distribution")[1]), ["9 at 10", "1 at 110"]);
});

checks.push(function themesSwitch() {
    const background = () => getComputedStyle(document.body).backgroundColor;
    const before = background();
    click("nav button", "◐");
    expect("themes", [before, background()].sort(), ["rgb(17, 20, 24)", "rgb(246, 246, 243)"]);
});

checks.push(function downloadsAreNamed() {
    expect("after the file", savedName("/ci/night%20run.html", "./app"), "night run.json");
    expect("after the title", savedName("/ci/index.html", "./old → ./new"), "old-new.json");
});
