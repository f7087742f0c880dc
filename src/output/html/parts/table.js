// Tables that sort, filter and open their rows. Rows are made as they are shown.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => string | number | undefined} value What it sorts by. A column with none
 *   is left out.
 * @property {(row: T) => Child} [cell]
 * @property {Child} [note] Shown under the title.
 * @property {string} [look] "text" aligns it left, "plot" gives it the spare room, and each "side"
 *   is as wide as the other.
 */

const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });
/** With more, a row would run off the paper, and is printed as a list. */
const MOST_PRINTED_COLUMNS = 8;

/** @template T */
class Table {
    /**
     * @param {T[]} rows @param {Column<T>[]} columns
     * @param {{first?: number, expand?: (row: T) => Node}} options
     */
    constructor(rows, columns, { first = 100, expand } = {}) {
        this.first = first;
        this.expand = expand;
        this.rows = rows;
        this.columns = columns;
        /** @type {((row: T) => boolean) | undefined} */
        this.wanted = undefined;
        /** @type {{title: string, order: string} | undefined} */
        this.sorting = undefined;
        this.head = element("tr");
        this.body = element("tbody");
        this.footer = element("div");
        const table = element("table", "", element("thead", "", this.head), this.body);
        this.element = element("div", "table", scroller(table), this.footer);
        this.replace(rows, columns);
    }

    /** The sort and the filter stay. @param {T[]} rows @param {Column<T>[]} columns */
    replace(rows, columns) {
        this.rows = rows;
        this.columns = columns.filter(({ value }) => rows.some((row) => value(row) !== undefined));
        this.element.classList.toggle("wide", this.columns.length > MOST_PRINTED_COLUMNS);
        fill(
            this.head,
            this.columns.map((column) =>
                element(
                    "th",
                    column.look,
                    button(column.title, () => this.sort(column)),
                    column.note && small(column.note),
                ),
            ),
        );
        this.draw();
    }

    /** @param {((row: T) => boolean) | undefined} wanted */
    filter(wanted) {
        this.wanted = wanted;
        this.draw();
    }

    /** One way, then the other, then the rows' own order. @param {Column<T>} column */
    sort({ title, look }) {
        const orders = look === "text" ? ["ascending", "descending"] : ["descending", "ascending"];
        const order =
            orders[this.sorting?.title === title ? orders.indexOf(this.sorting.order) + 1 : 0];
        this.sorting = order ? { title, order } : undefined;
        this.draw();
    }

    draw() {
        const { sorting, wanted, columns } = this;
        const sortedBy = columns.find(({ title }) => title === sorting?.title);
        columns.forEach((column, i) => {
            this.head.children[i].ariaSort = (column === sortedBy && sorting?.order) || null;
        });
        let rows = wanted ? this.rows.filter(wanted) : this.rows;
        if (sortedBy) rows = sortRows(rows, sortedBy, sorting?.order === "ascending" ? 1 : -1);
        this.body.classList.toggle("rearranged", rows !== this.rows);
        const more = paged(this.body, rows, this.first, (row) => this.line(row));
        fill(this.footer, [more, wanted && !rows.length && note("No name matches.")]);
    }

    /** @param {T} row */
    line(row) {
        const { columns, expand } = this;
        const line = element(
            "tr",
            "",
            ...columns.map(({ title, look, cell, value }) => {
                const made = element("td", look, cell ? cell(row) : String(value(row) ?? ""));
                if (value(row) !== undefined) made.dataset.title = printable(title);
                return made;
            }),
        );
        if (expand) makeOpenable(line, () => expand(row));
        return line;
    }
}

/**
 * Rows without a value come last in both directions.
 * @template T @param {T[]} rows @param {Column<T>} column @param {number} direction
 */
function sortRows(rows, column, direction) {
    return rows
        .map((row) => ({ row, value: column.value(row) }))
        .sort(({ value: a }, { value: b }) => {
            if (a === undefined || b === undefined)
                return Number(a === undefined) - Number(b === undefined);
            return (
                direction *
                (typeof a === "string" ? NATURAL_ORDER.compare(a, String(b)) : a - Number(b))
            );
        })
        .map(({ row }) => row);
}

/** @param {HTMLTableRowElement} line @param {() => Node} content */
function makeOpenable(line, content) {
    const toggle = () => {
        const opening = line.ariaExpanded === "false";
        line.ariaExpanded = String(opening);
        if (!opening) return line.nextElementSibling?.remove();
        const cell = Object.assign(element("td", "text", content()), {
            colSpan: line.cells.length,
        });
        line.after(element("tr", "expansion", cell));
    };
    Object.assign(line, { tabIndex: 0, ariaExpanded: "false" });
    line.addEventListener(
        "keydown",
        (event) => event.key === "Enter" && event.target === line && toggle(),
    );
    line.addEventListener(
        "click",
        (event) => event.target instanceof HTMLButtonElement || toggle(),
    );
}

/**
 * @template T @param {string} title @param {(row: T) => string | undefined} value
 * @returns {Column<T>}
 */
function nameColumn(title, value) {
    return { title, look: "text", value, cell: (row) => nameLabel(String(value(row) ?? "")) };
}

/**
 * @template T @param {string} title @param {(row: T) => number | undefined} value
 * @param {(value: number, row: T) => Child} format @returns {Column<T>}
 */
function numberColumn(title, value, format = formatExact) {
    const cell = (/** @type {T} */ row) => {
        const number = value(row);
        return number !== undefined && format(number, row);
    };
    return { title, value, cell };
}

/**
 * @template T @param {string} title @param {T[]} rows
 * @param {(row: T) => Counter | undefined} counterOf @param {(row: T) => number | undefined} value
 * @param {number} most The value of a full bar. @returns {Column<T>}
 */
function gaugeColumn(title, rows, counterOf, value, most = largest(rows, value)) {
    return { title, value, cell: (row) => gauge(counterOf(row), value(row), most) };
}
