// Sortable tables, which draw a long list a page at a time.
//
// A column is {title, value, cell, kind, help}: `value(row)` is what it sorts by, `cell(row)` what
// it shows, and `kind` its class. Numbers sort greatest first, and missing values last.
import { button, fill, legend, make, marked, searchBox, share, styled, titled } from "./dom.js";
import { amount, bytes, count, counted, percent, seconds, unitTitle } from "./format.js";
import { group, keepFocus } from "./keys.js";
import { entry, most, sum } from "./lists.js";

const PAGE_ROWS = 40;
const collator = new Intl.Collator("en", { numeric: true });

export function textColumn(title, value, cell) {
  const plain = (row) => titled(value(row), make("span", value(row)));
  return { title, value, cell: cell ?? plain, kind: "text" };
}

// For a few short words, which are never cut.
export function wordColumn(title, value, help) {
  return { title, value, cell: value, kind: "word", help };
}

// For text that is never cut, and takes more lines.
export function wrappedColumn(title, value) {
  return { title, value, cell: value, kind: "wrapped" };
}

// Blank where the value is null.
export function numberColumn(title, value, format = count, help = "") {
  const cell = (row) => (value(row) === null ? "" : format(value(row), row));
  return { title, value, cell, kind: "number", help };
}

// These are blank for 0. `value` may be the name of a field.
function blankForZero(value) {
  return typeof value === "string" ? (row) => row[value] || null : (row) => value(row) || null;
}

export function secondsColumn(title, value, help) {
  return numberColumn(title, blankForZero(value), seconds, help);
}

export function bytesColumn(title, value, help) {
  return numberColumn(title, blankForZero(value), bytes, help);
}

export function metricColumn(title, value, metric, help) {
  const format = (figure) => amount(figure, metric);
  return numberColumn(unitTitle(title, metric), blankForZero(value), format, help);
}

// A percentage over a bar of its length.
export function shareColumn(title, value, whole, toneOf) {
  const cell = (row) => {
    const bar = make(`span.share.${toneOf(row)}`, value(row) > 0 && percent(value(row), whole));
    return styled({ "--share": share(value(row), whole) }, bar);
  };
  return { title, value, cell, kind: "number" };
}

// Bars of several parts on one scale. A part is [label, tone, seconds of a row].
export function barColumn(rows, allParts) {
  const parts = allParts.filter(([, , value]) => rows.some((row) => value(row) > 0));
  const length = (row) => sum(parts, ([, , value]) => value(row));
  const longest = most(rows, length);
  const cell = (row) =>
    parts.map(([label, tone, value]) => {
      const part = styled({ width: share(value(row), longest) }, make(`span.part.${tone}`));
      return titled(`${label}: ${seconds(value(row))} s`, part);
    });
  return { title: legend(parts), name: "bars", value: length, cell, kind: "bars" };
}

function isText({ kind }) {
  return kind !== "number" && kind !== "bars";
}

function sortRows(rows, column, ascending) {
  const compare = isText(column) ? collator.compare : (a, b) => a - b;
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return ascending ? compare(a, b) : compare(b, a);
  });
  return keyed.map(({ row }) => row);
}

// By id, what the reader did to each table, which outlasts a change of selection.
const states = new Map();

class Table {
  constructor(id, columns, rows, options) {
    Object.assign(this, options, { columns: columns.filter(Boolean), rows });
    this.state = entry(states, id, () => ({ limit: PAGE_ROWS, scrollTop: 0 }));
    this.element = make(`div#${id}.scroll`);
    this.element.classList.toggle("choosable", Boolean(this.choose));
    this.element.addEventListener("scroll", () => {
      this.state.scrollTop = this.element.scrollTop;
    });
    const redraw = () => this.draw();
    this.search = this.textOf && searchBox(`${id}-filter`, "Filter", redraw);
    this.draw();
    queueMicrotask(() => this.restoreScroll());
  }

  // Scrolls the table, but not the page, to a row that has just become the current one.
  restoreScroll() {
    const row = this.element.querySelector("[aria-current]");
    const isNew = row && row.sectionRowIndex !== this.state.current;
    this.state.current = row?.sectionRowIndex;
    if (this.state.scrollTop > 0) this.element.scrollTop = this.state.scrollTop;
    if (!isNew) return;
    const { scrollTop, clientHeight } = this.element;
    const top = row.offsetTop - scrollTop;
    if (top < row.offsetHeight || top + row.offsetHeight > clientHeight) {
      this.element.scrollTop = row.offsetTop - clientHeight / 3;
    }
  }

  isSortedBy(column) {
    return this.state.sorted === (column.name ?? column.title);
  }

  sortBy(column) {
    const ascending = isText(column);
    this.state.ascending = this.isSortedBy(column) ? !this.state.ascending : ascending;
    this.state.sorted = column.name ?? column.title;
    keepFocus(() => this.draw());
    this.element.scrollTop = 0;
  }

  header(column) {
    const title = this.unsorted
      ? column.title
      : button("", column.title, () => this.sortBy(column));
    const header = titled(column.help, make(`th.${column.kind}`, title));
    if (this.isSortedBy(column)) {
      header.setAttribute("aria-sort", this.state.ascending ? "ascending" : "descending");
    }
    return header;
  }

  drawRow(row) {
    const cells = this.columns.map((column) => make(`td.${column.kind}`, column.cell(row)));
    const element = marked(this.isCurrent?.(row), make("tr", cells));
    if (this.choose) element.addEventListener("click", (event) => this.choose(row, event));
    if (this.onKey) element.addEventListener("keydown", (event) => this.onKey(row, event));
    return element;
  }

  shownRows() {
    const { search, textOf, rows, state } = this;
    const wanted =
      search && !search.isEmpty() ? rows.filter((r) => search.matches(textOf(r))) : rows;
    const column = this.columns.find((each) => this.isSortedBy(each));
    return column ? sortRows(wanted, column, state.ascending) : wanted;
  }

  draw() {
    const rows = this.shownRows();
    const drawn = rows.slice(0, this.state.limit).map((row) => this.drawRow(row));
    const left = rows.length - drawn.length;
    const showMore = () => {
      this.state.limit *= 4;
      keepFocus(() => this.draw());
    };
    const more = left > 0 && button(".link", "Show more", showMore);
    const headers = this.columns.map((column) => this.header(column));
    const nothing = this.rows.length > 0 ? "Nothing matches." : "Nothing in this selection.";
    fill(
      this.element,
      make("table", make("thead", make("tr", headers)), make("tbody", drawn)),
      make(
        "div.more",
        more && [`${counted(left, "more row")}. `, more],
        rows.length === 0 && nothing,
      ),
    );
    const sorters = [...this.element.querySelectorAll("th button")];
    const move = (item, key) => {
      if (key === "ArrowDown" && sorters.includes(item)) return drawn[0];
      return key === "ArrowUp" && item === drawn[0] ? sorters[0] : undefined;
    };
    group(this.element, [...sorters, ...drawn, more].filter(Boolean), { first: drawn[0], move });
  }
}

// False columns are left out. The options are:
//   choose(row, event)   for a click or Enter;  onKey(row, event) for other keys
//   isCurrent(row)       whether to mark it
//   textOf(row)          what a filter box, above the table and after `caption`, looks in
//   unsorted             the rows keep their order
export function table(id, columns, rows, options = {}) {
  const { element, search, caption } = new Table(id, columns, rows, options);
  if (!search && !caption) return element;
  return make("div", make("div.toolbar", caption, search?.input), element);
}
