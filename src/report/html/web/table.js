// A table that sorts and filters. Only the rows in view are in the page, so any length is quick.
"use strict";

const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });
const compareCells = (a, b) =>
  typeof a === "string" ? NATURAL_ORDER.compare(a, b) : (a > b) - (a < b);

const ROW_HEIGHT = 28; // as in style.css
const SPARE_ROWS = 8;

// A column is { label, value(row) }, and may have `format(value, row)`, which gives text or an
// element, `text` for words, `width` or `least` in pixels, `shade(value, row)`, which gives a
// CSS background, `rank(value)` to sort by, and `help`.
class Table {
  constructor({ columns, rows, visibleRows = 12, sortBy, choose, isChosen }) {
    Object.assign(this, { columns, all: rows, rows, visibleRows, choose, isChosen });
    this.query = "";
    this.body = html("tbody");
    this.headers = columns.map((column) =>
      html(
        column.text ? "th.text" : "th",
        { scope: "col", style: column.width && `width: ${column.width}px`, title: column.help },
        html(
          "button",
          { onclick: () => this.sort(column) },
          column.label.replace(/[._]/g, "$&\u200b"),
        ),
      ),
    );
    const least = sum(columns.map((column) => column.width ?? column.least ?? 150));
    const isLong = rows.length > visibleRows;
    this.element = html(
      "div.scroller",
      {
        style: isLong && `max-height: ${(visibleRows + 1.5) * ROW_HEIGHT}px`,
        onscroll: () => this.draw(),
      },
      html(
        "table",
        { style: `min-width: ${least}px` },
        html("thead", html("tr", this.headers)),
        this.body,
      ),
    );
    if (sortBy) this.sort(sortBy);
    else this.draw();
  }

  sort(column) {
    const isFresh = column !== this.sorted;
    this.isRising = isFresh ? Boolean(column.text || column.rising) : !this.isRising;
    this.sorted = column;
    this.headers.forEach((header) => header.removeAttribute("aria-sort"));
    this.headers[this.columns.indexOf(column)].setAttribute(
      "aria-sort",
      this.isRising ? "ascending" : "descending",
    );
    const rank = (value) => (value === null ? null : (column.rank?.(value) ?? value));
    const sign = this.isRising ? 1 : -1;
    this.all = this.all
      .map((row) => [rank(column.value(row)), row])
      .sort(([a], [b]) => (a === null) - (b === null) || sign * compareCells(a, b))
      .map(([, row]) => row);
    this.filter(this.query);
  }

  filter(query) {
    const words = this.columns.filter((column) => column.text);
    const wanted = query.trim().toLowerCase();
    const holds = (row) =>
      words.some((column) => `${column.value(row)}`.toLowerCase().includes(wanted));
    this.query = query;
    this.rows = wanted ? this.all.filter(holds) : this.all;
    this.element.scrollTop = 0;
    this.draw();
  }

  drawCell(column, row) {
    const value = column.value(row);
    if (value === null) return html("td.soft", "–");
    const format = column.format ?? (column.text ? String : rounded);
    const attributes = {
      title: column.text && typeof value === "string" && clip(value, 1000),
      style: column.shade && `background: ${column.shade(value, row)}`,
    };
    return html(column.text ? "td.text" : "td", attributes, format(value, row));
  }

  drawRow(row) {
    const attributes = this.choose
      ? {
          tabindex: 0,
          onclick: () => this.choose(row),
          onkeydown: (event) => event.key === "Enter" && this.choose(row),
        }
      : {};
    return html(
      this.isChosen?.(row) ? "tr.chosen" : "tr",
      attributes,
      this.columns.map((column) => this.drawCell(column, row)),
    );
  }

  draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const shown = this.rows.slice(first, first + this.visibleRows + 2 * SPARE_ROWS);
    const gap = (count) =>
      count > 0 && html("tr.gap", html("td", { style: `height: ${count * ROW_HEIGHT}px` }));
    refill(
      this.body,
      gap(first),
      shown.map((row) => this.drawRow(row)),
      gap(this.rows.length - first - shown.length),
      !this.rows.length &&
        html("tr", html("td.text.soft", { colspan: this.columns.length }, "Nothing matches.")),
    );
  }
}

const table = (options) => new Table(options).element;

const filterBox = (what, filter) =>
  html("input", {
    type: "search",
    placeholder: `Filter ${what}`,
    "aria-label": `Filter ${what}`,
    oninput: (event) => filter(event.target.value),
  });

function filteredTable(what, options) {
  const made = new Table(options);
  const isLong = options.rows.length > made.visibleRows;
  return [
    isLong &&
      html(
        "div.controls",
        filterBox(what, (query) => made.filter(query)),
      ),
    made.element,
  ];
}

// A bar behind a cell's text.
const barShade = (share, color) =>
  `linear-gradient(to left, ${tint(color, 0.22)} ${100 * share}%, transparent 0) ` +
  "0 50% / 100% 18px no-repeat";

// Red above zero and blue below, at full strength from 50%.
const differenceShade = (share) =>
  tint(paint(share > 0 ? "coral" : "blue"), 0.36 * Math.min(Math.abs(share) / 0.5, 1));
