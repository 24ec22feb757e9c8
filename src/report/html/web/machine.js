// Balance across the GPU's components and the host's ranks, every counter, and the config.
"use strict";

const MOST_COLUMNS = 128;
const COMPONENT_KINDS = [
  ["sm", "SM", "warp instructions", "green"],
  ["l2", "L2 slice", "sectors", "teal"],
  ["dram", "DRAM channel", "sectors", "amber"],
  ["bank", "DRAM bank", "sectors", "brown"],
];

// Neighbours share a column when there are many, which shows both the busiest and the idlest.
function loadChart(loads, [, name, unit, color]) {
  const mean = sum(loads) / loads.length,
    idle = loads.filter((load) => !load).length;
  if (!mean) return titled(counted(loads.length, name), "all idle");
  const stride = Math.ceil(loads.length / MOST_COLUMNS);
  const groups = Array.from({ length: Math.ceil(loads.length / stride) }, (_, i) => {
    const first = i * stride,
      members = loads.slice(first, first + stride);
    const [least, most] = [smallest(members), largest(members)];
    const tip = () =>
      stride === 1
        ? [`${name} ${first}`, [capitalised(unit), whole(most)]]
        : [
            `${name}s ${first} to ${first + members.length - 1}`,
            [`Most ${unit}`, whole(most)],
            ["Fewest", whole(least)],
          ];
    return { from: first - 0.5, to: first + members.length - 0.5, value: most, least, tip };
  });
  const above = (plot) => {
    plot.boxes(
      groups.map(({ from, to, least }) => [from, to, 0, least]),
      paint(color),
    );
    plot.line(
      [
        [plot.x.min, mean],
        [plot.x.max, mean],
      ],
      paint("ink"),
      { width: 1, dashed: true },
    );
  };
  const remark =
    `busiest at ${times(largest(loads) / mean)} the mean` + (idle ? `, ${whole(idle)} idle` : "");
  return titled(
    counted(loads.length, name),
    remark,
    columnChart({
      columns: groups,
      color: tint(paint(color), 0.4),
      above,
      x: { label: name, whole: true, format: whole },
      y: { label: unit, whole: true },
    }),
  );
}

function balanceCard(scope) {
  const heading = { id: "balance", title: "Balance", wide: true },
    loads = scope.details?.loads;
  if (!loads) return card(heading, lacksDetails());
  const isShared = COMPONENT_KINDS.some(
    ([key]) => loads[key].length > MOST_COLUMNS && loads[key].some(Boolean),
  );
  const text =
    "The work of each component, and their mean as a dashed line." +
    coverage(scope, "It covers") +
    (isShared ? " A column of several is solid up to the idlest and pale up to the busiest." : "");
  return card(
    { ...heading, text },
    multiples(
      480,
      COMPONENT_KINDS.map((kind) => loadChart(loads[kind[0]], kind)),
    ),
  );
}

const RANK_PHASES = [
  ["convert", "Converting the trace", "violet"],
  ["compute", "Simulating", "blue"],
  ["exchange", "Exchanging", "amber"],
  ["wait", "Waiting", "grey"],
];

function rankTable({ ranks }) {
  const totalOf = (rank) => sum(RANK_PHASES.map(([key]) => rank[key]));
  const longest = largest(ranks.map(totalOf));
  const phases = (total, rank) =>
    stackedBar(
      RANK_PHASES.map(([key, label, color]) => ({
        value: rank[key],
        color: paint(color),
        tip: () => [label, ["Time", seconds(rank[key])]],
      })),
      { length: ratio(total, longest), thin: true },
    );
  return html(
    "div.column",
    table({
      rows: ranks.map((rank, number) => ({ ...rank, number })),
      visibleRows: 7,
      columns: [
        { label: "Rank", width: 52, rising: true, value: (rank) => rank.number },
        { label: "Host", width: 100, text: true, value: (rank) => rank.host },
        { label: "Memory", width: 80, value: (rank) => rank.memory, format: binarySize },
        { label: "Flits sent", width: 76, value: (rank) => rank.flits, format: compact },
        { label: "Simulating", width: 84, value: (rank) => rank.compute, format: seconds },
        { label: "Host time", value: totalOf, format: phases },
      ],
    }),
    legend(RANK_PHASES.map(([, label, color]) => ({ label, color: paint(color) }))),
  );
}

function predictionChart({ predictions }) {
  const points = predictions.map((factor, i) => ({
    at: [2 ** i, factor],
    tip: () => [counted(2 ** i, "rank"), ["Predicted speed-up", times(factor)]],
  }));
  return titled(
    "Predicted speed-up",
    "not measured",
    pointChart({
      height: 190,
      series: [{ points, color: paint("blue"), joined: true }],
      x: { label: "ranks", log: true, ticks: points.map(({ at }) => at[0]), format: whole },
      y: { label: "over one rank", format: (factor) => `${rounded(factor)}×` },
    }),
  );
}

function hostCard({ host }) {
  const text =
    `${counted(host.ranks.length, "rank")} ran for ${seconds(host.seconds)}, ` +
    `busy ${percent(host.busyShare)} of that time.` +
    (host.ranks.length > 1 ? ` The busiest did ${times(host.imbalance)} the mean.` : "") +
    (host.worthwhileRanks
      ? ` This run is predicted to be worth ${counted(host.worthwhileRanks, "rank")}.`
      : "");
  return card(
    { id: "host", title: "Ranks", text, wide: true },
    multiples(480, [rankTable(host), host.predictions.length > 1 && predictionChart(host)]),
  );
}

function counterCard(scope) {
  const valueIn =
    (one) =>
    ({ key }) =>
      one.get(key);
  const columns = [
    {
      label: "Counter",
      text: true,
      width: 240,
      value: ({ key }) => key,
      format: (key) => html("span.mono", key),
    },
    scope.before && { label: "Before", width: 130, value: valueIn(scope.before) },
    { label: "Value", width: 130, value: valueIn(scope) },
    scope.before && changeColumn(valueIn(scope), valueIn(scope.before)),
    { label: "Unit", text: true, width: 130, value: ({ unit }) => unit },
    { label: "Meaning", text: true, value: ({ meaning }) => meaning },
  ].filter(Boolean);
  return card(
    { wide: true },
    disclosure("Every counter", () =>
      filteredTable("counters", { columns, rows: TERMS.counters, visibleRows: 16 }),
    ),
  );
}

function configCard({ gpu, trace, path, version, digest }) {
  const notes = gpu.notes.split("\n").filter(Boolean);
  return card(
    { id: "config", title: "Config", wide: true },
    facts([
      [trace, "trace"],
      [gpu.name, "config"],
      [path, "results file"],
      [version, "release"],
      [digest, "digest"],
    ]),
    notes.length > 0 &&
      titled(
        "Notes from the import",
        null,
        html(
          "ul",
          notes.map((note) => html("li", note)),
        ),
      ),
    disclosure("Every setting", () =>
      filteredTable("settings", {
        rows: Object.entries(gpu.settings),
        visibleRows: 16,
        columns: ["Key", "Value"].map((label, i) => ({
          label,
          text: true,
          value: (row) => row[i],
        })),
      }),
    ),
  );
}
