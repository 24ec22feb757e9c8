// Whole charts. Axes are as plot.js describes them; their ranges follow the data unless given.
"use strict";

function fitAxis(axis, values) {
  const [min, max] = [smallest(values), largest(values)];
  return { min: axis.log ? min : Math.min(min, 0), max, ...axis };
}

// Each series is { label, color, points, joined?, dashed?, size? }, and each point is
// { at: [x, y], tip(), choose? }. `below(plot)` and `above(plot)` draw around the points.
function pointChart({ height = 280, x, y, series, below, above }) {
  const points = series.flatMap((one) => one.points);
  const coordinates = (axis) => points.map((point) => point.at[axis]);
  const axes = { x: fitAxis(x, coordinates(0)), y: fitAxis(y, coordinates(1)) };
  const chart = chartHost((width) => {
    const plot = new Plot({ width, height, ...axes });
    below?.(plot);
    for (const one of series) {
      const places = one.points.map((point) => point.at);
      const isCrowd = places.length > 200;
      if (one.joined) plot.line(places, one.color, one);
      plot.dots(places, one.color, {
        size: one.size ?? (isCrowd ? 5 : 8),
        opacity: isCrowd ? 0.65 : one.joined ? 1 : 0.85,
      });
    }
    above?.(plot);
    plot.hoverNearest(points);
    return plot.element;
  });
  const labelled = series.filter((one) => one.label);
  return [chart, labelled.length > 1 && legend(labelled)];
}

// Points against the line where x and y agree, within a band of `tolerance` either way.
function agreementChart({ x, y, series, height, tolerance = 0.1 }) {
  const values = series.flatMap((one) => one.points.flatMap((point) => point.at));
  const [min, max] = [smallest(values), largest(values)];
  const log = min > 0 && max / min > 20;
  const range = log ? { log, min: min / 1.3, max: max * 1.3 } : { min: 0, max: max * 1.1 };
  const below = (plot) => {
    const { min: from, max: to } = plot.x,
      wider = 1 + tolerance,
      narrower = 1 - tolerance;
    const band = [
      [from, from],
      [from, from * wider],
      [to / wider, to],
      [to, to],
      [to, to * narrower],
      [from / narrower, from],
    ];
    plot.add(svg("path", { d: pathThrough(plot.pixels(band)), fill: paint("grey"), opacity: 0.3 }));
    plot.line(
      [
        [from, from],
        [to, to],
      ],
      paint("faint"),
      { width: 1 },
    );
  };
  const shared = { ...range, tight: true, tickCount: 5 };
  return pointChart({ height, series, below, x: { ...x, ...shared }, y: { ...y, ...shared } });
}

// Each column is { from, to, value, color?, tip() }. `above(plot)` draws over them.
function columnChart({ height = 150, x, y, columns, color, above }) {
  return chartHost((width) => {
    const span = { min: columns[0].from, max: columns.at(-1).to, tight: true };
    const values = columns.map((column) => column.value);
    const plot = new Plot({ width, height, x: { ...span, ...x }, y: fitAxis(y, values) });
    for (const [shade, group] of groupBy(columns, (column) => column.color ?? color))
      plot.boxes(
        group.filter((column) => column.value).map(({ from, to, value }) => [from, to, 0, value]),
        shade,
      );
    above?.(plot);
    plot.onHover((pixel) => {
      const at = plot.x.invert(pixel);
      const column = columns.find(({ from, to }) => from <= at && at < to);
      return column && { tip: column.tip(), at: [(column.from + column.to) / 2] };
    });
    return plot.element;
  });
}

// Each part is { value, color, tip? }. The bar fills `length` of its room.
function stackedBar(parts, { length = 1, thin } = {}) {
  const total = sum(parts.map((part) => part.value));
  return html(
    thin ? "div.stack.thin" : "div.stack",
    { style: `width: ${100 * length}%` },
    parts
      .filter((part) => part.value > 0)
      .map(({ value, color, tip }) =>
        html("div", { style: `flex: ${(1000 * value) / total}; background: ${color}`, tip }),
      ),
  );
}

// Each row is { label, share, color, tip?, before? }, where `before` marks an earlier share.
function shareBars(rows) {
  const extent = (share) => `${100 * Math.min(share, 1)}%`;
  return html(
    "div.bars",
    rows.map(({ label, share, color, tip, before }) =>
      html(
        "div",
        { tip },
        html("span", label),
        html(
          "span.meter",
          html("i", { style: `width: ${extent(share)}; background: ${color}` }),
          isShown(before) && html("u", { style: `left: ${extent(before)}` }),
        ),
        html("b", percent(share)),
      ),
    ),
  );
}
