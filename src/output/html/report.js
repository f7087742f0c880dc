// The page: its heading, the findings, and then each section that the profile has data for.

/** @param {Finding} finding */
function findingItem({ id, severity, scope, message, advice }) {
    return element("li", severity,
        element("div", "", element("span", `pill ${severity}`, severity), element("code", "", id),
            scope && element("small", "", "in ", nameLabel(pathOf(scope)),
                scope.root.details?.side !== undefined && ` (${runLabel(scope)})`)),
        element("p", "", message), advice && element("p", "faint", advice));
}

/** @param {Profile} profile */
function findingSection({ findings }) {
    const warningsFirst = ["warning", "note"].flatMap((severity) => findings.filter((finding) => finding.severity === severity));
    const list = element("ul", "findings");
    return section("findings", "Findings", [], list, paged(list, warningsFirst, 8, findingItem),
        !findings.length && element("p", "clean", "No warnings or notes."));
}

function followTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const setDark = (/** @type {boolean} */ dark) => {
        document.documentElement.classList.toggle("dark", dark);
        repaint();
    };
    system.addEventListener("change", () => setDark(system.matches));
    setDark(system.matches);
    return button("Light / dark", () => setDark(!document.documentElement.classList.contains("dark")));
}

/** @param {string} json */
function saveProfile(json) {
    const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    Object.assign(element("a"), { href, download: "profile.json" }).click();
}

/** @param {HTMLElement[]} sections @param {string} json */
function navigation(sections, json) {
    const links = sections.map((target) =>
        Object.assign(element("a", "", target.querySelector("h2")?.textContent ?? ""), { href: `#${target.id}` }));
    return element("nav", "", element("b", "", "tare"), ...links,
        element("span", "controls", button("Save JSON", () => saveProfile(json)), followTheme()));
}

/** @param {Scope[]} commands @param {Profile} profile */
function titleOf(commands, profile) {
    if (profile.details?.view === "diff")
        return [profile.details.before, profile.details.after].map((path) => String(path).split("/").pop()).join(" → ");
    if (!commands.length) return "Profile";
    if (commands.length > 2) return `${commands[0].name} and ${commands.length - 1} more`;
    return commands.map((command) => command.name).join(profile.comparisons.length ? " → " : ", ");
}

function showReport() {
    const json = document.getElementById("profile")?.textContent ?? "";
    const profile = readProfile(json);
    const byKind = groupBy(profile.scopes, (scope) => scope.kind);
    const commands = byKind.get("command") ?? [];
    const compared = profile.comparisons.length > 0;
    const sections = [
        findingSection(profile),
        changeSection(profile),
        compared && distributionSection(profile),
        timelineSection(profile),
        commandSection(commands),
        rooflineSection(profile),
        // A later release's kinds go by their own names.
        ...[...new Set([...KINDS.keys(), ...byKind.keys()])].filter((kind) => kind !== "command" && byKind.has(kind))
            .map((kind) => scopeSection(KINDS.get(kind) ?? printable(kind), byKind.get(kind) ?? [])),
        !compared && distributionSection(profile),
    ].flatMap((made) => made || []);
    const title = titleOf(commands, profile);
    document.title = `${printable(title)} · tare`;
    document.body.append(navigation(sections, json), element("main", "",
        element("h1", "", nameLabel(title)),
        factList([...detailTexts(profile.host), ...detailTexts(profile.details)]), legend(profile), ...sections));
    repaint();
}
