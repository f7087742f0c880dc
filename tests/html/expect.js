// What the scripts in checks/ use. They run inside a page, and use it as a reader would.
const failures = [];
const HOSTILE = "</" + "script><img src=x onerror=document.title=1><" + "!--\\x1b[31m\\u202e";
let expectations = 0;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const texts = (selector, within) => all(selector, within).map((found) => found.textContent);
const boxOf = (selector) => one(selector).getBoundingClientRect();
const round = (value) => Math.round(100 * value) / 100;
const click = (selector, text) =>
    all(selector)
        .find((found) => found.textContent === text)
        .click();
const press = (selector, key, more) =>
    one(selector).dispatchEvent(new KeyboardEvent("keydown", { key, ...more }));

/** Types in a field, or picks an option. */
function enter(field, value) {
    field.value = value;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
}

/** The cells under a title, in the first table of `selector` that has it. */
function column(selector, title) {
    const heading = all(`${selector} th`).find((found) => found.firstChild.textContent === title);
    return (
        heading &&
        [...heading.closest("table").tBodies[0].rows].map((row) =>
            row.cells[heading.cellIndex]?.innerText.trim(),
        )
    );
}

function expect(what, actual, expected) {
    expectations++;
    if (JSON.stringify(actual) !== JSON.stringify(expected))
        failures.push(`${what} is ${JSON.stringify(actual)}`);
}

const checks = [];
window.outcome = () => {
    for (const check of checks) {
        try {
            check();
        } catch (error) {
            failures.push(`${check.name} threw ${error}`);
        }
    }
    expect("junk", one("main")?.outerHTML.match(/NaN|undefined|Infinity|\[object/), null);
    return failures.join("; ") || (expectations > 1 ? "passed" : "nothing was checked");
};
