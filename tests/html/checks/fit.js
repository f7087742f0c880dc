// For any page at any width.
checks.push(function allFits() {
    expect(
        "overflow",
        document.documentElement.scrollWidth - document.documentElement.clientWidth,
        0,
    );
    const hasText = (found) =>
        [...found.childNodes].some((child) => child.nodeType === Node.TEXT_NODE);
    const sizeOf = (found) =>
        parseFloat(getComputedStyle(found).fontSize) * (found.getScreenCTM?.().a ?? 1);
    expect(
        "small text",
        all("main *")
            .filter((found) => hasText(found) && sizeOf(found) < 11.99)
            .map((found) => found.textContent),
        [],
    );
    const isOff = (found) =>
        found.getBoundingClientRect().right >
        (found.closest(".scroll") ?? document.body).getBoundingClientRect().right;
    expect(
        "off the screen",
        all("#changes :is(.item, td .pill, .change), .chart text")
            .filter(isOff)
            .map((found) => found.textContent),
        [],
    );
});

checks.push(function namesAndTitlesStay() {
    const box = all(".scroll").sort((a, b) => b.scrollWidth - a.scrollWidth)[0];
    Object.assign(box.style, { maxHeight: "50px", width: "200px" });
    box.scrollTo(40, 10);
    const { left, top } = box.getBoundingClientRect();
    const name = box.querySelector("td").getBoundingClientRect();
    const title = box.querySelector("th:last-child").getBoundingClientRect();
    expect("scrolled", [box.scrollLeft > 0, box.scrollTop > 0], [true, true]);
    expect("moved", [Math.round(name.left - left), Math.round(title.top - top)], [0, 0]);
});
