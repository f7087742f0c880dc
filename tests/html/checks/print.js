checks.push(function paperHasItAll() {
    setLook("dark", true);
    dispatchEvent(new Event("beforeprint"));
    for (const { media } of document.styleSheets[0].cssRules)
        if (media) media.mediaText = media.mediaText === "print" ? "all" : "not all";
    const edge = document.documentElement.clientWidth;
    const lost = all(".item, td > *, canvas").filter(
        (found) => found.getBoundingClientRect().right > edge,
    );
    expect(
        "off the paper",
        lost.map((found) => found.textContent),
        [],
    );
    expect(
        "hidden",
        all(".item, .pill, td .number").filter((found) => !found.offsetWidth).length,
        0,
    );
    expect("ink", getComputedStyle(document.body).color, "rgb(28, 32, 38)");
    expect("navigation", one("nav").offsetHeight, 0);
});
