// The first screen: the text report's answer, and then what could make it wrong.

/** A warning starts open, and a note folded. @param {Finding} finding */
function findingItem({ id, severity, scope, message, advice }) {
    const side = scope?.root.details.side;
    const isObvious = !scope || (!side && message?.includes(scope.name));
    const place = !isObvious && small("in ", pathOf(scope), side && ` (${side})`);
    const heading = element(
        "summary",
        "",
        pill(severity, severity),
        element("code", "", id),
        place,
        element("span", "", message),
    );
    const item = element("details", `finding ${severity}`, heading, element("p", "faint", advice));
    return Object.assign(item, { open: severity === "warning" });
}

/** Each reason once. @param {Profile} profile */
function unavailableItem({ scopes }) {
    const missing = scopes
        .flatMap(({ counters, metrics }) => [
            ...counters.values(),
            ...[...metrics.values()].filter(({ details }) => details?.asked),
        ])
        .filter(({ status }) => status === "unavailable");
    const reasons = [...groupBy(missing, ({ reason }) => reason ?? "no reason given")];
    const lines = pagedList("", reasons, 10, ([reason, group]) =>
        element("p", "faint", `${keysOf(group)}: ${reason}`),
    );
    const heading = element(
        "summary",
        "",
        pill("", "unavailable"),
        element("span", "", keysOf(missing)),
    );
    return missing.length > 0 && element("details", "finding gaps", heading, lines);
}

/** @param {(Counter | Metric)[]} items */
function keysOf(items) {
    return distinct(items.map((item) => item.key)).join(", ");
}

/** @param {Profile} profile @returns {Child[]} */
function summaryOf(profile) {
    const [answer, caveats] = [passage("answer"), passage("caveats")];
    const isWarning = (/** @type {Finding} */ { severity }) => Number(severity === "warning");
    const findings = [...profile.findings].sort((a, b) => isWarning(b) - isWarning(a));
    // That answer is the whole report, findings too.
    if (profile.details.view === "layout") return [card("summary", [], answer, legend(profile))];
    const lines = [
        pagedList("", findings, Math.max(5, Math.min(sumOf(findings, isWarning), 20)), findingItem),
        !findings.length &&
            element("p", "finding", pill("good", "clean"), " No warnings or notes."),
        unavailableItem(profile),
    ];
    return [
        card("summary", [], answer, caveats, element("div", "findings", ...lines), legend(profile)),
    ];
}
