// Sortable tables, which draw a long list a page at a time.
//
// A column is {title, value, cell, kind, help}: `value(row)` is what it sorts by, `cell(row)` what
// it shows, and `kind` its class. Numbers sort greatest first, and missing values last.
import { button, fill, make, share, titled } from "./dom.js";
import { count, percent, seconds } from "./format.js";

const PAGE_ROWS = 100;
const collator = new Intl.Collator("en", { numeric: true });

export function textColumn(title, value, cell) {
  const plain = (row) => titled(value(row), make("span", value(row)));
  return { title, value, cell: cell ?? plain, kind: "text" };
}

// Blank where the value is missing.
export function numberColumn(title, value, format = count, help = "") {
  const cell = (row) => (value(row) === null ? "" : format(value(row), row));
  return { title, value, cell, kind: "number", help };
}

// Blank where there is no time. `value` may be the name of a field.
export function secondsColumn(title, value, help) {
  const read = typeof value === "string" ? (row) => row[value] : value;
  return numberColumn(title, (row) => read(row) || null, seconds, help);
}

// A percentage over a bar of its length. `tone` is "cpu" or "wait".
export function shareColumn(title, value, whole, tone = "cpu") {
  const cell = (row) => {
    const bar = make(`span.share.${tone}`, value(row) > 0 && percent(value(row), whole));
    bar.style.setProperty("--share", share(value(row), whole));
    return bar;
  };
  return { title, value, cell, kind: "number" };
}

function sortRows(rows, column, ascending) {
  const compare = column.kind === "text" ? collator.compare : (a, b) => a - b;
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return ascending ? compare(a, b) : compare(b, a);
  });
  return keyed.map(({ row }) => row);
}

export class Table {
  // False columns are left out. With `onSelect`, a click on a row calls it.
  constructor(columns, rows, onSelect) {
    this.columns = columns.filter(Boolean);
    this.rows = rows;
    this.onSelect = onSelect;
    this.wanted = () => true;
    this.limit = PAGE_ROWS;
    this.headers = this.columns.map((column) => {
      const sorter = button("button", column.title, () => this.sortBy(column));
      return titled(column.help ?? "", make(`th.${column.kind}`, sorter));
    });
    this.body = make("tbody");
    this.footer = make("div.more");
    const table = make("table", make("thead", make("tr", this.headers)), this.body);
    this.element = make("div.scroll", table, this.footer);
    this.draw();
  }

  sortBy(column) {
    this.ascending = column === this.sorted ? !this.ascending : column.kind !== "number";
    this.sorted = column;
    this.rows = sortRows(this.rows, column, this.ascending);
    for (const header of this.headers) header.removeAttribute("aria-sort");
    const direction = this.ascending ? "ascending" : "descending";
    this.headers[this.columns.indexOf(column)].setAttribute("aria-sort", direction);
    this.element.scrollTop = 0;
    this.draw();
  }

  // Keeps the rows whose `textOf` holds what is typed into the input.
  filterBy(input, textOf) {
    input.addEventListener("input", () => {
      const typed = input.value.trim().toLowerCase();
      this.wanted = (row) => textOf(row).toLowerCase().includes(typed);
      this.draw();
    });
  }

  // Marks a row, and scrolls the table, but not the page, to it.
  select(row) {
    this.drawn.get(this.selected)?.removeAttribute("aria-current");
    this.selected = row;
    const element = this.drawn.get(row);
    if (!element) return;
    element.setAttribute("aria-current", "true");
    const { scrollTop, clientHeight } = this.element;
    const top = element.offsetTop - this.headers[0].offsetHeight;
    if (top < scrollTop || element.offsetTop + element.offsetHeight > scrollTop + clientHeight) {
      this.element.scrollTop = top - clientHeight / 3;
    }
  }

  drawRow(row) {
    const cells = this.columns.map((column) => make(`td.${column.kind}`, column.cell(row)));
    const element = make("tr", cells);
    if (row === this.selected) element.setAttribute("aria-current", "true");
    if (this.onSelect) {
      element.tabIndex = 0;
      element.addEventListener("click", () => this.onSelect(row));
      element.addEventListener("keydown", (event) => {
        if (event.key === "Enter" && event.target === element) this.onSelect(row);
      });
    }
    return element;
  }

  draw() {
    const rows = this.rows.filter(this.wanted);
    this.drawn = new Map(rows.slice(0, this.limit).map((row) => [row, this.drawRow(row)]));
    fill(this.body, [...this.drawn.values()]);
    const left = rows.length - this.drawn.size;
    const showMore = () => {
      this.limit *= 4;
      this.draw();
    };
    fill(
      this.footer,
      left > 0 && button("button.link", `Show more (${count(left)} left)`, showMore),
      rows.length === 0 && "Nothing matches.",
    );
  }
}
