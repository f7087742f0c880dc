// Building the page. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | undefined | false} Child */

/** Spells out control characters and those that reorder text. @param {string} text */
function printable(text) {
    return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
        const code = character.charCodeAt(0);
        return (code < 256 ? "\\x" : "\\u") + code.toString(16).padStart(2, "0");
    });
}

/** @template {Element} T @param {T} parent @param {Child[]} children */
function fill(parent, children) {
    parent.replaceChildren();
    for (const child of children)
        if (child) parent.append(typeof child === "string" ? printable(child) : child);
    return parent;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
function element(tag, className = "", ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    return fill(made, children);
}

/** @template {HTMLElement} T @param {T} target @param {string | undefined} text */
function titled(target, text) {
    if (text) target.title = printable(text);
    return target;
}

/** @template {HTMLElement} T @param {T} target @param {Record<string, string>} properties */
function styled(target, properties) {
    for (const [name, value] of Object.entries(properties)) target.style.setProperty(name, value);
    return target;
}

/** @param {string} name */
function nameLabel(name) {
    return titled(element("span", "name", name), name);
}

/** @param {Child[]} children */
function small(...children) {
    return element("small", "", ...children);
}

/** @param {string} tone @param {string} text */
function pill(tone, text) {
    return element("span", `pill ${tone}`, text);
}

/** @param {Child} label @param {() => void} act @param {string} [title] */
function button(label, act, title) {
    const made = titled(element("button", "", label), title);
    made.addEventListener("click", act);
    return made;
}

/**
 * Calls `choose` now and at each change. With one option it is only a label.
 * @template T @param {string} label @param {T[]} options @param {(option: T) => void} choose
 * @param {(option: T) => string} nameOf
 */
function chooser(label, options, choose, nameOf = String) {
    const select = element("select");
    fill(
        select,
        options.map((option) => element("option", "", nameOf(option))),
    );
    select.addEventListener("change", () => choose(options[select.selectedIndex]));
    choose(options[0]);
    const control =
        options.length > 1 ? element("label", "", label, select) : small(nameOf(options[0]));
    const pick = (/** @type {T} */ option) => {
        select.selectedIndex = options.indexOf(option);
        choose(option);
    };
    return Object.assign(control, { pick });
}

/** @param {string} label @param {(matches?: (name: string) => boolean) => void} search */
function searchBox(label, search) {
    const input = element("input");
    input.addEventListener("input", () => {
        const wanted = input.value.toLowerCase();
        search(wanted ? (name) => name.toLowerCase().includes(wanted) : undefined);
    });
    return Object.assign(input, { type: "search", placeholder: label, ariaLabel: label });
}

/** @param {Child[]} children */
function controls(...children) {
    return element("span", "controls", ...children);
}

/** @param {string} title @param {Child[]} tools @param {Child[]} content */
function section(title, tools, ...content) {
    const heading = element("header", "", element("h2", "", title), controls(...tools));
    const id = title.toLowerCase().replaceAll(" ", "-");
    return Object.assign(element("section", "", heading, ...content), { id });
}

/** @param {string} className @param {Child[]} heading @param {Child[]} content */
function card(className, heading, ...content) {
    const title = heading.some(Boolean) && element("h3", "", ...heading);
    return element("article", `card ${className}`, title, ...content);
}

/** @param {Child[]} children */
function note(...children) {
    return element("p", "note", ...children);
}

/** Wide content, which scrolls under its first row and column. @param {Element} table */
function scroller(table) {
    return fadeAtEdge(element("div", "scroll", table));
}

/** Shows that there is more to its right, where scroll bars are hidden. @param {HTMLElement} box */
function fadeAtEdge(box) {
    const update = () =>
        box.classList.toggle("goes-on", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
    const observer = new ResizeObserver(update);
    for (const watched of [box, box.firstElementChild ?? box]) observer.observe(watched);
    box.addEventListener("scroll", update);
    return box;
}

/** A part of the text report, if it has any. @param {string} name As in passages.c. */
function passage(name) {
    const found = document.querySelector(`#source > .passage.${name}`);
    if (!found?.childElementCount) return undefined;
    for (const table of found.querySelectorAll("table")) {
        const next = table.nextSibling;
        found.insertBefore(scroller(table), next);
    }
    return found;
}

/**
 * Puts the first items in `holder`, and gives a button that adds more.
 * @template T @param {Element} holder @param {T[]} items @param {number} first
 * @param {(item: T) => Node} render
 */
function paged(holder, items, first, render) {
    let shown = 0;
    const showMore = () => {
        const step = shown ? 4 * first : first;
        holder.append(...items.slice(shown, (shown += step)).map(render));
        more.textContent = `Show more (${formatExact(items.length - shown)} left)`;
        more.hidden = shown >= items.length;
    };
    const more = Object.assign(button("", showMore), { className: "show-more" });
    holder.replaceChildren();
    showMore();
    return more;
}

/**
 * @template T @param {string} className @param {T[]} items @param {number} first
 * @param {(item: T) => Node} render
 */
function pagedList(className, items, first, render) {
    const list = element("div", className);
    return element("div", "", list, paged(list, items, first, render));
}

/** @param {Child[]} facts */
function factList(facts) {
    const items = facts.filter(Boolean).map((item) => element("li", "", item));
    return items.length > 0 && element("ul", "facts", ...items);
}

/** A term and its value. @param {string} term @param {Child} value */
function fact(term, value) {
    return value && element("span", "fact", `${term} `, element("b", "", value));
}

/** @param {string} tone @param {Child} meaning */
function swatch(tone, meaning) {
    return element("span", "", element("i", `swatch ${tone}`), meaning);
}

/** A canvas has a size and colours only once it is in the page. */
function repaint() {
    dispatchEvent(new Event("repaint"));
}

/**
 * Gives whether the key had an action.
 * @param {KeyboardEvent} event @param {Record<string, () => void>} actions
 */
function runKey(event, actions) {
    const action = !event.ctrlKey && !event.metaKey && !event.altKey && actions[event.key];
    if (!action) return false;
    event.preventDefault();
    action();
    return true;
}
