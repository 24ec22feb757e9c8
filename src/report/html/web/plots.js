// A page of tables, and of plots of their columns. Its data is
//   { kind, title, subtitle?, facts: [[value, words]], notices?: [text], blocks }
// where `?` marks what is optional, and:
//   block   { title, text?, columns, rows: [[cell]], plots?, plotsTitle?, plotsText? }
//   column  { label, format, hidden?, width?, help? }; a format is a key of CELL_FORMATS
//   plot    { kind, title, remark?, x, y, name?, series?, xLabel?, yLabel?, logX?, logY? }
// A plot's kind is "line", "bar" or "agreement". Its x, y, name and series are places of columns.
// A null cell is a missing value.
"use strict";

const CELL_FORMATS = {
  text: { text: true, format: String },
  name: { text: true, format: shortName },
  words: { format: String, width: 124 },
  id: { format: String, width: 64, rising: true },
  number: { format: rounded, tick: compact, width: 116 },
  size: { format: binarySize, width: 96 },
  seconds: { format: seconds, width: 96 },
  byte_rate: { format: byteRate, tick: compact, width: 104 },
  percent: { format: percent, tick: percentTick, width: 96 },
  times: { format: times, width: 96 },
  correlation: { format: (value) => value.toFixed(3), width: 96 },
  difference: { format: signedPercent, rank: Math.abs, shade: differenceShade, width: 96 },
};

function readColumns(block) {
  return block.columns.map((column, place) => ({
    ...column,
    ...CELL_FORMATS[column.format],
    ...(column.width && { width: column.width }),
    value: (row) => row[place],
  }));
}

const axisOf = (column, label, log) => ({
  label: label ?? column.label,
  format: column.tick ?? column.format,
  log,
});

function barPlot(spec, x, y, series) {
  const points = series.flatMap((one) => one.points);
  const categories = [...new Set(points.map((point) => point.at[0]))];
  const step = 0.8 / series.length;
  const columns = series.flatMap((one, i) =>
    one.points.map(({ at, tip }) => {
      const from = categories.indexOf(at[0]) - 0.4 + i * step;
      return { from, to: from + step, value: at[1], color: one.color, tip };
    }),
  );
  const places = {
    label: spec.xLabel ?? x.label,
    min: -0.5,
    max: categories.length - 0.5,
    ticks: categories.map((_, i) => i).filter((i) => i % Math.ceil(categories.length / 8) === 0),
    format: (i) => clip(x.format(categories[i]), 14),
  };
  return [
    columnChart({ height: 250, x: places, y: axisOf(y, spec.yLabel), columns }),
    series.length > 1 && legend(series),
  ];
}

function drawPlot(spec, columns, allRows) {
  const [x, y, name, group] = [spec.x, spec.y, spec.name, spec.series].map(
    (place) => columns[place],
  );
  const isPlotted = (value, log) => value !== null && (!log || value > 0);
  const rows = allRows.filter(
    (row) => isPlotted(x.value(row), spec.logX) && isPlotted(y.value(row), spec.logY),
  );
  if (!rows.length) return empty("No values.");

  const cell = (column, row) => column.format(column.value(row));
  const pointOf = (row) => ({
    at: [x.value(row), y.value(row)],
    tip: () => [
      cell(name ?? group ?? x, row),
      [spec.xLabel ?? x.label, cell(x, row)],
      [spec.yLabel ?? y.label, cell(y, row)],
    ],
  });
  const series = [...groupBy(rows, (row) => group && cell(group, row))].map(
    ([label, members], i) => ({
      label,
      color: nthColor(i),
      points: members.map(pointOf),
      joined: spec.kind === "line",
    }),
  );
  if (spec.kind === "bar") return barPlot(spec, x, y, series);

  series.forEach((one) => one.points.sort((a, b) => a.at[0] - b.at[0]));
  const axes = { x: axisOf(x, spec.xLabel, spec.logX), y: axisOf(y, spec.yLabel, spec.logY) };
  return (spec.kind === "line" ? pointChart : agreementChart)({ height: 250, ...axes, series });
}

function blockCards(block) {
  const columns = readColumns(block),
    { rows } = block;
  const plots = (block.plots ?? []).map((spec) =>
    titled(spec.title, spec.remark, drawPlot(spec, columns, rows)),
  );
  const shown = columns.filter((column) => !column.hidden);
  return [
    plots.length > 0 &&
      card(
        { title: block.plotsTitle, text: block.plotsText, wide: true },
        multiples(plots.length > 4 ? 280 : 360, plots),
      ),
    card(
      { title: block.title, text: block.text, wide: true },
      filteredTable("rows", { columns: shown, rows, visibleRows: 16 }),
    ),
  ];
}

function drawPage(root) {
  const data = pageData("plots");
  refill(
    root,
    pageHeader(
      data.kind,
      [shortPath(data.title), html("span", " ", data.subtitle)],
      facts(data.facts),
      data.notices?.map(notice),
    ),
    html("div.cards", data.blocks.map(blockCards)),
  );
}
