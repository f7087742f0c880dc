// Sortable tables. Rows are made as they are shown, so a table may have very many.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => string | number | undefined} value What it sorts by. A column with none is left out.
 * @property {(row: T) => Child} [cell]
 * @property {string} [note] Shown under the title.
 * @property {boolean} [text] Aligned left.
 */

const ROWS_AT_ONCE = 100;
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/**
 * Rows without a value come last in both directions.
 * @template T @param {T[]} rows @param {Column<T>} column @param {number} direction
 */
function sortRows(rows, column, direction) {
    return rows
        .map((row) => ({ row, value: column.value(row) }))
        .sort(({ value: a }, { value: b }) => {
            if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
            return direction * (typeof a === "string" ? NATURAL_ORDER.compare(a, String(b)) : a - Number(b));
        })
        .map(({ row }) => row);
}

/** @template T @param {T} row @param {Column<T>[]} columns @param {(row: T) => Node} [expand] */
function tableRow(row, columns, expand) {
    const line = element("tr", "", ...columns.map((column) =>
        element("td", column.text ? "text" : "", column.cell ? column.cell(row) : String(column.value(row) ?? ""))));
    if (!expand) return line;
    line.tabIndex = 0;
    line.ariaExpanded = "false";
    line.addEventListener("keydown", (event) => event.key === "Enter" && line.click());
    line.addEventListener("click", () => {
        const opening = line.ariaExpanded === "false";
        line.ariaExpanded = String(opening);
        if (!opening) return line.nextElementSibling?.remove();
        line.after(element("tr", "expansion",
            Object.assign(element("td", "text", expand(row)), { colSpan: columns.length })));
    });
    return line;
}

/**
 * Clicks on a title sort one way, then the other, then give back the rows' own order.
 * @template T @param {T[]} rows @param {Column<T>[]} allColumns @param {(row: T) => Node} [expand]
 */
function sortableTable(rows, allColumns, expand) {
    const columns = allColumns.filter((column) => rows.some((row) => column.value(row) !== undefined));
    const body = element("tbody");
    const footer = element("div");
    const show = (/** @type {T[]} */ ordered) => {
        body.classList.toggle("sorted", ordered !== rows);
        footer.replaceChildren(paged(body, ordered, ROWS_AT_ONCE, (row) => tableRow(row, columns, expand)));
    };
    const titles = columns.map((column) => {
        const orders = column.text ? ["ascending", "descending"] : ["descending", "ascending"];
        const sort = button(column.title, () => {
            const order = orders[orders.indexOf(title.ariaSort ?? "") + 1];
            for (const other of titles) other.ariaSort = null;
            title.ariaSort = order ?? null;
            show(order ? sortRows(rows, column, order === "ascending" ? 1 : -1) : rows);
        });
        const title = element("th", column.text ? "text" : "", sort, column.note && element("small", "", column.note));
        return title;
    });
    show(rows);
    return element("div", "table",
        element("div", "scroll", element("table", "", element("thead", "", element("tr", "", ...titles)), body)),
        footer);
}
