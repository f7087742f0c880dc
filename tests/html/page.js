// Runs inside the page made from profile.jq, and uses it as a reader would.
const failures = [];
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector, within) => all(selector, within).map((found) => found.textContent);
const click = (selector, text) => all(selector).find((found) => found.textContent === text).click();
const HOSTILE = "</" + "script><img src=x onerror=document.title=1><" + "!--\\x1b[31m\\u202e";

function expect(what, actual, expected) {
    if (JSON.stringify(actual) !== JSON.stringify(expected)) failures.push(`${what}: ${JSON.stringify(actual)}`);
}

function findingsComeFirst() {
    expect("sections", all("section").map(({ id }) => id), ["findings", "changes", "distributions", "timeline", "commands", "regions"]);
    expect("warnings lead", texts("#findings .pill")[0], "warning");
}

function hostileNamesStayText() {
    expect("images", all("img").length, 0);
    expect("title", document.title, "old → new · tare");
    expect("name", texts("#regions .tree")[4], HOSTILE);
    expect("message", texts("#findings p").includes(HOSTILE), true);
    expect("requests", performance.getEntriesByType("resource").length, 0);
}

function numbersAreMarked() {
    const cells = all("#regions tbody td:nth-child(3) .gauge > span");
    expect("numbers", cells.map((cell) => cell.textContent), ["200", "~1.26M", "30", "4,000*", "n/a"]);
    const looks = cells.map((cell) => getComputedStyle(cell)).map((style) => style.color + style.fontStyle + style.textDecorationLine);
    expect("distinct looks", new Set(looks).size, 5);
    expect("legend", all(".legend > span").length, 3);
    expect("reason", texts("#commands .note")[0], "Unavailable: cache-misses:u (this CPU has no such event)");
}

function tablesSortAndOpen() {
    const own = ["measured", "estimated", "simulated", "apportioned", HOSTILE];
    for (const order of [[1, 3, 0, 2, 4], [2, 0, 3, 1, 4], [0, 1, 2, 3, 4]]) {
        click("#regions th button", "instructions:u");
        expect("order", texts("#regions .tree"), order.map((i) => own[i]));
    }
    const select = document.querySelector("#regions select");
    select.value = "mean";
    select.dispatchEvent(new Event("change"));
    expect("means", texts("#regions tbody td:nth-child(3)").slice(0, 2), ["20", "~126k"]);
    all("#regions tbody tr")[1].click();
    expect("coverage", texts(".expansion small")[0], "user only · calling thread only · hardware; counted 50.0% of the time");
}

function plotsAreToScale() {
    expect("change", texts("#changes tbody td"), ["instructions:u", "1,000", "1,100", "+10.0%", "+5.0% … +20.0%", "", "more"]);
    const [zero, range] = all("#changes line");
    const from = (length) => length.baseVal.value - zero.x1.baseVal.value;
    expect("interval", [from(range.x1), from(all("#changes circle")[0].cx)].map((x) => x / from(range.x2)), [0.25, 0.5]);
    const stack = document.querySelector(".stack");
    expect("split", [...stack.children].map((part) => Math.round((100 * part.offsetWidth) / stack.offsetWidth)), [50, 10, 40]);
    const [runs, calls] = all("#distributions figure");
    expect("runs share an axis", all(".series", runs).map((series) => all("rect", series).length), [3, 3]);
    expect("calls", texts("rect", calls), ["9 at 10", "1 at 110"]);
}

function timelineZoomsAndHovers() {
    const canvas = document.querySelector("canvas");
    canvas.scrollIntoView();
    const box = canvas.getBoundingClientRect();
    const at = (share, lane) => ({ clientX: box.left + share * box.width, clientY: box.top + 42 + 20 * lane });
    const hover = (share, lane) => {
        canvas.dispatchEvent(new PointerEvent("pointermove", at(share, lane)));
        return texts(".tip:not([hidden]) :is(b, dd)");
    };
    const painted = (share, lane) => canvas.getContext("2d").getImageData(share * canvas.width, 34 + 20 * lane, 1, 1).data[3] > 0;
    expect("outer call", hover(0.9, 0), ["measured", "thread 1", "0 ns in", "600 ns", "110"]);
    // A double cannot tell these times apart.
    expect("inner call", hover(0.5, 1), ["estimated", "measured › estimated", "thread 1", "203 ns in", "197 ns"]);
    expect("gap", [hover(0.9, 1), painted(0.9, 1), painted(0.5, 1)], [[], false, true]);
    canvas.dispatchEvent(new MouseEvent("dblclick", at(0.5, 1)));
    expect("fitted", [texts("output")[0], hover(0.9, 1)[0], painted(0.9, 1)], ["236 ns in view", "estimated", true]);
    click(".timeline button", "All");
    canvas.dispatchEvent(new WheelEvent("wheel", { ...at(0.5, 0), ctrlKey: true, deltaY: -50 }));
    expect("wheel", texts("output"), ["424 ns in view"]);
}

function themesSwitch() {
    const background = () => getComputedStyle(document.body).backgroundColor;
    const before = background();
    click("nav button", "Light / dark");
    expect("themes", [before, background()].sort(), ["rgb(17, 20, 24)", "rgb(246, 246, 243)"]);
}

function numbersAreReadable() {
    const cases = [[999.7, "ns"], [1536, "bytes"], [9999, "count"], [-12345, "count"], [0.5, "count"], [7.2e12, "ns"]];
    expect("formats", cases.map(([value, unit]) => formatNumber(value, unit)), ["1.00 µs", "1.50 KiB", "9,999", "-12.3k", "0.500", "7,200 s"]);
    expect("ticks", tickLabels(roundTicks(1000000, 1000020, 2), "ns"), ["1 ms", "1.00001 ms", "1.00002 ms"]);
}

function firmwareHasNoKernel() {
    const counters = { cycles: { event: "cycles", privilege: "all", covers: "cpu", source: "hardware" } };
    const scopes = [{ id: 1, kind: "command", details: { system: "firmware" }, counters: {}, metrics: {} },
        { id: 2, parent: 1, kind: "layer", counters, metrics: {} }];
    const profile = readProfile(JSON.stringify({ scopes, comparisons: [], findings: [] }));
    expect("coverage", coverageOf(profile.scopes[1].counters.get("cycles")), "whole core, interrupts included · hardware");
}

for (const check of [findingsComeFirst, hostileNamesStayText, numbersAreMarked, tablesSortAndOpen,
    plotsAreToScale, timelineZoomsAndHovers, themesSwitch, numbersAreReadable, firmwareHasNoKernel]) {
    try {
        check();
    } catch (error) {
        failures.push(`${check.name}: ${error}`);
    }
}
document.body.dataset.result = failures.join("; ") || "passed";
