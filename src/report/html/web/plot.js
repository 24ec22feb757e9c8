// Axes, scales and marks, from which the charts are made.
"use strict";

// A chart is drawn at its true width, so that text keeps its size. Call drawCharts() once the
// element is in the page.
function chartHost(draw) {
  return Object.assign(html("div.chart"), { draw });
}

function drawCharts() {
  const hosts = [...document.querySelectorAll(".chart")];
  const widths = hosts.map((host) => host.clientWidth);
  hosts.forEach((host, i) => {
    if (widths[i] && widths[i] !== host.drawnWidth) refill(host, host.draw(widths[i]));
    host.drawnWidth = widths[i];
  });
}

function linearTicks(min, max, count, leastStep) {
  const rough = Math.max((max - min) / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(min / step + 1e-9),
    last = Math.ceil(max / step - 1e-9);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}

function logTicks(min, max, count) {
  const first = Math.floor(Math.log10(min)),
    last = Math.ceil(Math.log10(max));
  const stride = Math.ceil((last - first) / count) || 1;
  const factors = Math.log10(max / min) * 3 <= count ? [1, 2, 5] : [1];
  const ticks = [];
  for (let power = first; power < last + stride; power += stride)
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  const from = ticks.findLastIndex((tick) => tick <= min);
  return ticks.slice(Math.max(from, 0), ticks.findIndex((tick) => tick >= max) + 1 || undefined);
}

// An axis has `min` and `max`, and may have `label`, `format`, `log`, `ticks` or `tickCount`,
// `whole` for whole ticks, and `tight` to end at the data rather than at a tick.
function makeScale(axis, start, end, tickCount) {
  let { min, max } = axis;
  if (!(max > min)) [min, max] = axis.log ? [min / 2, min * 2] : [min, min + (Math.abs(min) || 1)];
  const ticks =
    axis.ticks ??
    (axis.log
      ? logTicks(min, max, tickCount)
      : linearTicks(min, max, tickCount, axis.whole ? 1 : 0));
  if (!axis.tight) [min, max] = [Math.min(min, ticks[0]), Math.max(max, ticks.at(-1))];
  const [there, back] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const slope = (end - start) / (there(max) - there(min));
  const scale = (value) => Math.round(10 * (start + (there(value) - there(min)) * slope)) / 10;
  return Object.assign(scale, {
    min,
    max,
    format: axis.format ?? compact,
    ticks: ticks.filter((tick) => tick >= min && tick <= max),
    invert: (pixel) => back(there(min) + (pixel - start) / slope),
  });
}

const pathThrough = (points) => points.map(([x, y], i) => `${i ? "L" : "M"}${x} ${y}`).join("");

// Marks take data coordinates. An axis that is `bare` has no labels.
class Plot {
  constructor({ width, height, x, y, left = y.label ? 58 : 40, top = 10 }) {
    const below = x.bare ? 4 : x.label ? 38 : 20;
    Object.assign(this, { left, top, right: width - 12, bottom: height - below });
    this.x = makeScale(x, left, this.right, x.tickCount ?? Math.max(2, (this.right - left) / 64));
    this.y = makeScale(y, this.bottom, top, y.tickCount ?? Math.max(2, (this.bottom - top) / 36));
    const description = [y.label, x.label].filter(Boolean).join(" against ");
    this.element = svg("svg", { width, height, role: "img", "aria-label": description });
    if (!y.bare) this.drawYAxis(y.label);
    this.add(svg("path.axis", { d: `M${left} ${this.bottom}H${this.right}` }));
    if (!x.bare) this.drawXAxis(x.label);
  }

  add(...marks) {
    fill(this.element, marks);
  }

  drawYAxis(label) {
    const { y, left } = this;
    this.add(
      y.ticks.map((tick) => [
        svg("path.grid", { d: `M${left} ${y(tick)}H${this.right}` }),
        svg("text", { x: left - 7, y: y(tick) + 4, "text-anchor": "end" }, y.format(tick)),
      ]),
    );
    const transform = `translate(10 ${(this.top + this.bottom) / 2}) rotate(-90)`;
    this.add(label && svg("text.axis-title", { transform, "text-anchor": "middle" }, label));
  }

  drawXAxis(label) {
    const { x, bottom } = this;
    this.add(
      x.ticks.map((tick) => [
        svg("path.axis", { d: `M${x(tick)} ${bottom}v4` }),
        svg("text", { x: x(tick), y: bottom + 16, "text-anchor": "middle" }, x.format(tick)),
      ]),
    );
    const place = { x: (this.left + this.right) / 2, y: bottom + 34, "text-anchor": "middle" };
    this.add(label && svg("text.axis-title", place, label));
  }

  pixels(points) {
    return points.map(([x, y]) => [this.x(x), this.y(y)]);
  }

  line(points, color, { width = 2, dashed } = {}) {
    this.add(
      svg("path", {
        d: pathThrough(this.pixels(points)),
        fill: "none",
        stroke: color,
        "stroke-width": width,
        "stroke-linejoin": "round",
        "stroke-dasharray": dashed && "4 4",
      }),
    );
  }

  area(points, color, opacity = 0.14) {
    const floor = [
      [points.at(-1)[0], this.y.min],
      [points[0][0], this.y.min],
    ];
    this.add(
      svg("path", { d: pathThrough(this.pixels([...points, ...floor])), fill: color, opacity }),
    );
  }

  // One path for them all, which stays quick with tens of thousands.
  dots(points, color, { size = 8, opacity = 1 } = {}) {
    const d = [...new Set(this.pixels(points).map(([x, y]) => `M${x} ${y}h0`))].join("");
    this.add(
      svg("path", { d, stroke: color, "stroke-width": size, "stroke-linecap": "round", opacity }),
    );
  }

  // Each box is [x from, x to, y from, y to].
  boxes(boxes, color, opacity = 1) {
    const outlines = boxes.map(([x0, x1, y0, y1]) => {
      const [from, to] = [this.x(x0), this.x(x1)];
      const width = to - from > 4 ? to - from - 1 : Math.max(to - from, 0.6);
      return `M${from} ${this.y(y0)}h${width.toFixed(1)}V${this.y(y1)}H${from}z`;
    });
    this.add(svg("path", { d: [...new Set(outlines)].join(""), fill: color, opacity }));
  }

  remark(text, [x, y], { anchor = "start", dx = 0, dy = 0 } = {}) {
    this.add(
      svg("text.remark", { x: this.x(x) + dx, y: this.y(y) + dy, "text-anchor": anchor }, text),
    );
  }

  // `find(x, y)` takes pixels and gives null, or { tip, at: [x, y?], choose? }.
  onHover(find) {
    const cursor = svg("path.cursor");
    const foundAt = (event) => {
      const box = this.element.getBoundingClientRect();
      return find(event.clientX - box.left, event.clientY - box.top);
    };
    const outline = ([x, y]) =>
      y === undefined
        ? `M${this.x(x)} ${this.top}V${this.bottom}`
        : `M${this.x(x) - 7} ${this.y(y)}a7 7 0 1 0 14 0a7 7 0 1 0 -14 0`;
    this.add(
      {
        tip: (event) => {
          const found = foundAt(event);
          cursor.setAttribute("d", found ? outline(found.at) : "");
          this.element.style.cursor = found?.choose ? "pointer" : "";
          return found?.tip;
        },
        onpointerleave: () => cursor.setAttribute("d", ""),
        onclick: (event) => foundAt(event)?.choose?.(),
      },
      cursor,
    );
  }

  // Each point is { at: [x, y], tip(), choose? }.
  hoverNearest(points) {
    const pixels = this.pixels(points.map((point) => point.at));
    this.onHover((x, y) => {
      const distances = pixels.map((pixel) => Math.hypot(pixel[0] - x, pixel[1] - y));
      const least = smallest(distances);
      const point = points[distances.indexOf(least)];
      return least < 40 ? { ...point, tip: point.tip() } : null;
    });
  }
}
