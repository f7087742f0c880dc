// Building the page. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | undefined | false} Child */

/** Spells out control characters and those that reorder text. @param {string} text */
function printable(text) {
    return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
        const code = character.charCodeAt(0);
        return (code < 256 ? "\\x" : "\\u") + code.toString(16).padStart(2, "0");
    });
}

/** @param {Element} parent @param {Child[]} children */
function fill(parent, children) {
    parent.replaceChildren();
    for (const child of children)
        if (child) parent.append(typeof child === "string" ? printable(child) : child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
function element(tag, className = "", ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    fill(made, children);
    return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function shape(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    fill(made, children);
    return made;
}

/** @template {HTMLElement} T @param {T} target @param {string | undefined} text */
function titled(target, text) {
    if (text) target.title = printable(text);
    return target;
}

/** @param {string} name */
function nameLabel(name) {
    return titled(element("span", "name", name), name);
}

/** @param {string} label @param {() => void} act @param {string} [title] */
function button(label, act, title) {
    const made = titled(element("button", "", label), title);
    made.addEventListener("click", act);
    return made;
}

/** Calls `choose` now and at each change. @param {string} label @param {string[]} options @param {(option: string) => void} choose */
function chooser(label, options, choose) {
    const select = element("select", "", ...options.map((option) => element("option", "", option)));
    select.addEventListener("change", () => choose(options[select.selectedIndex]));
    choose(options[0]);
    return options.length > 1 && element("label", "", label, select);
}

/** @param {string} id @param {string} title @param {Child[]} controls @param {Child[]} content */
function section(id, title, controls, ...content) {
    const heading = element("header", "", element("h2", "", title), element("div", "controls", ...controls));
    return Object.assign(element("section", "", heading, ...content), { id });
}

/**
 * Puts the first `step` items in `holder`, and gives a button that adds more.
 * @template T @param {Element} holder @param {T[]} items @param {number} step
 * @param {(item: T) => Node} render
 */
function paged(holder, items, step, render) {
    let shown = 0;
    const showMore = () => {
        holder.append(...items.slice(shown, shown + step).map(render));
        shown += step;
        more.textContent = `Show more (${formatExact(items.length - shown)} left)`;
        more.hidden = shown >= items.length;
    };
    const more = button("", showMore);
    more.className = "more";
    holder.replaceChildren();
    showMore();
    return more;
}

/** Leaves out those that have a place of their own on the page. @param {Details | undefined} details */
function detailTexts(details) {
    const placed = /^(view|headline|side|index|before|after|difference|map|same_percent|round_ns|transfer_(busy|hidden)|compute_busy|gate_\d+(_passed)?)$/;
    return Object.entries(details ?? {}).filter(([key]) => !placed.test(key)).map(([key, value]) =>
        `${key.replaceAll("_", " ")}: ${typeof value === "string" || key === "seed" ? value : formatExact(value)}`);
}

/** @param {string[]} texts */
function factList(texts) {
    return texts.length > 0 && element("ul", "facts", ...texts.map((text) => element("li", "", text)));
}
