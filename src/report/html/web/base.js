// Elements, cards and the tooltip. Strings become text nodes, never markup.
"use strict";

const PALETTE = ["blue", "teal", "amber", "coral", "violet", "pink", "sky", "green", "brown"];
const paint = (name) => `var(--${name})`;
const tint = (color, share) => `color-mix(in srgb, ${color} ${100 * share}%, transparent)`;
const nthColor = (index) => paint(PALETTE[index] ?? "grey");

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const ratio = (part, whole) => (whole ? part / whole : 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function pageData(id) {
  const element = document.getElementById(`data-${id}`);
  return element && JSON.parse(element.textContent);
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

// Attributes are optional. Those named on... are listeners, and `tip` gives the tooltip's content.
function fill(element, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isShown(value)) continue;
    if (name === "tip") addTooltip(element, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of parts.flat(Infinity).filter(isShown)) element.append(child);
  return element;
}

// `tag` may carry classes: "div.card.wide".
function classed(create, tag) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  if (classes.length) element.classList.add(...classes);
  return element;
}

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const html = (tag, ...parts) =>
  fill(
    classed((name) => document.createElement(name), tag),
    parts,
  );
const svg = (tag, ...parts) =>
  fill(
    classed((name) => document.createElementNS(SVG_NAMESPACE, name), tag),
    parts,
  );

function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, children);
}

const swatch = (color) => html("span.swatch", { style: `background: ${color}` });
const tooltip = html("div.tooltip", { hidden: "", role: "tooltip" });

// `content` is a title, then lines: text, or [label, value, color]. Null hides the tooltip.
function showTooltip(event, content) {
  tooltip.hidden = !content;
  if (!content) return;
  const [title, ...lines] = content.filter(isShown);
  const pair = ([label, value, color]) =>
    html("div.pair", html("span", color && swatch(color), label), html("b", value));
  refill(
    tooltip,
    html("b", clip(title, 240)),
    lines.map((line) => (Array.isArray(line) ? pair(line) : html("div.soft", line))),
  );
  tooltip.style.left = 0;
  const place = (at, size, room) => Math.max(4, at + size + 24 > room ? at - size - 14 : at + 14);
  tooltip.style.top = `${place(event.clientY, tooltip.offsetHeight, innerHeight)}px`;
  tooltip.style.left = `${place(event.clientX, tooltip.offsetWidth, innerWidth)}px`;
}

function addTooltip(element, contentAt) {
  element.addEventListener("pointermove", (event) => showTooltip(event, contentAt(event)));
  element.addEventListener("pointerleave", (event) => showTooltip(event, null));
}

function card({ id, title, text, wide }, ...content) {
  return html(
    wide ? "section.card.wide" : "section.card",
    { id },
    title && html("div", html("h2", title), text && html("p.soft", text)),
    content,
  );
}

const empty = (text) => html("p.empty", text);
const notice = (text) => html("p.notice", text);
const multiples = (least, items) => html("div.multiples", { style: `--least: ${least}px` }, items);
const titled = (title, remark, ...content) =>
  html("div", html("h3", title, remark && html("span", remark)), content);

// Each fact is [value, words after it].
const facts = (list) =>
  html(
    "p.facts",
    list.filter(Boolean).map(([value, words]) => html("span", html("b", value), " ", words)),
  );

const tiles = (list) =>
  html(
    "div.tiles.wide",
    list.map(({ label, value, note }) =>
      html("div.tile", html("div.label", label), html("div.value", value), html("div.note", note)),
    ),
  );

const legend = (items) =>
  html(
    "div.legend",
    items.map(({ label, color, value }) =>
      html("span", swatch(color), label, value && [" ", html("b", value)]),
    ),
  );

// Builds its content when first opened.
function disclosure(title, build) {
  const details = html("details", html("summary", title));
  details.addEventListener("toggle", () => fill(details, [build()]), { once: true });
  return details;
}

function pageHeader(kind, title, ...below) {
  const thread = (d, color) => svg("path", { d, stroke: paint(color), "stroke-width": 3 });
  const logo = svg(
    "svg",
    { width: 18, height: 18, "aria-hidden": true },
    thread("M3 0v18M9 0v18M15 0v18", "blue"),
    thread("M0 5h7M11 5h7M5 13h8", "amber"),
  );
  const flip = () => setTheme(document.documentElement.dataset.theme !== "dark");
  const heading = html("h1", title);
  document.title = `${heading.textContent} · warploom`;
  return html(
    "header",
    html(
      "div.masthead",
      logo,
      html("b", "warploom"),
      kind,
      html("button", { onclick: flip }, "Light / dark"),
    ),
    heading,
    below,
  );
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

function startPage() {
  const root = document.getElementById("page");
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  addEventListener("error", (event) =>
    root.prepend(notice(`Part of this page could not be drawn: ${event.message}`)),
  );
  addEventListener("resize", drawCharts);
  document.body.append(tooltip);
  drawPage(root);
  drawCharts();
}
