// The page: its heading, the answer, and then each section that the profile has data for.

/** The kinds that a run is made of come before the other views of it. */
const FIRST_KINDS = ["benchmark", "region", "layer"];

/** @param {Profile} profile */
function sectionsOf(profile) {
    const byKind = groupBy(profile.scopes, (scope) => scope.kind);
    const timelines = timelinesOf(profile);
    const slowest = slowestSection(profile, timelines);
    const tablesOf = (/** @type {string[]} */ kinds) =>
        kinds.flatMap(
            (kind) => byKind.has(kind) && scopeSection(byKind.get(kind) ?? [], slowest?.show),
        );
    const otherKinds = distinct([...KIND_TITLES.keys(), ...byKind.keys()]).filter(
        (kind) => kind !== "command" && !FIRST_KINDS.includes(kind),
    );
    const growth = growthSection(profile);
    const flames = flameSection(profile);
    const distributions = distributionSection(profile);
    const counts = [
        commandSection(byKind.get("command") ?? []),
        ...tablesOf(FIRST_KINDS),
        timelineSection(timelines),
        slowest?.element,
        rankSection(profile),
        rooflineSection(profile),
    ];
    const ordered = hasChanges(profile)
        ? [changeSection(profile), growth, flames, distributions, ...counts]
        : [section("Summary", [], ...summaryOf(profile)), growth, ...counts, flames, distributions];
    return [...ordered, ...tablesOf(otherKinds)].flatMap((made) => made || []);
}

/** @param {Profile} profile */
function titleOf({ details, roots, comparisons }) {
    if (details.view === "diff") {
        const paths = [details.before, details.after].map(String);
        const names = paths.map((path) => path.split("/").pop());
        return (names[0] === names[1] ? paths : names).join(" → ");
    }
    const names = roots.filter(({ kind }) => kind === "command").map(({ name }) => name);
    if (!names.length) return roots.length ? kindTitle(roots[0].kind) : "Profile";
    if (details.view === "observer") return names[0];
    if (names.length > 2) return `${names[0]} and ${names.length - 1} more`;
    return names.join(comparisons.length ? " → " : ", ");
}

/** After the page's file, or else its title. @param {string} path @param {string} title */
function savedName(path, title) {
    const file = path.match(/([^/]+)\.html?$/i)?.[1];
    const name =
        file && file !== "index"
            ? decodeURIComponent(file)
            : (title.match(/[\p{L}\p{N}]+/gu) ?? ["profile"]).join("-").slice(0, 80);
    return `${name}.json`;
}

/** @param {string} json @param {string} download */
function saveProfile(json, download) {
    const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    Object.assign(element("a"), { href, download }).click();
}

/** @param {string} look @param {boolean} [on] Without it, the other way round. */
function setLook(look, on) {
    document.documentElement.classList.toggle(look, on);
    repaint();
}

function followSystem() {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    dark.addEventListener("change", () => setLook("dark", dark.matches));
    setLook("dark", dark.matches);
    addEventListener("beforeprint", () => {
        for (const folded of document.querySelectorAll("details")) folded.open = true;
        setLook("printing", true);
    });
    addEventListener("afterprint", () => setLook("printing", false));
}

/** @param {HTMLElement[]} sections @param {() => void} save */
function navigation(sections, save) {
    const links = sections.map((target) => {
        const link = element("a", "", target.querySelector("h2")?.textContent ?? "");
        return Object.assign(link, { href: `#${target.id}` });
    });
    const theme = Object.assign(
        button("◐", () => setLook("dark"), "Light or dark"),
        { ariaLabel: "Light or dark" },
    );
    return element(
        "nav",
        "",
        element("b", "", "tare"),
        fadeAtEdge(element("div", "", ...links)),
        controls(button("Save JSON", save), theme),
    );
}

function showReport() {
    const json = embedded("profile");
    const profile = readProfile(json);
    const sections = sectionsOf(profile);
    const title = titleOf(profile);
    const facts = factList([...detailFacts(profile.host), ...detailFacts(profile.details)]);
    document.title = `${printable(title)} · tare`;
    document.body.classList.add("drawn");
    document.body.append(
        navigation(sections, () => saveProfile(json, savedName(location.pathname, title))),
        element(
            "main",
            "",
            element("h1", "", nameLabel(title)),
            ...sections,
            element("footer", "", facts),
        ),
    );
    followSystem();
}
