// The run over time: kernels by stream, above the main counters.
"use strict";

const MOST_LANES = 8;
const TIMELINE_LEFT = 64;
const TIMELINE_ROWS = [
  ["Warp instructions per cycle", [["ipc", "green"]]],
  ["Resident warps per SM", [["warps", "violet"]]],
  [
    "Cache traffic",
    [
      ["l1", "blue"],
      ["l2", "teal"],
    ],
  ],
  [
    "DRAM traffic",
    [
      ["dram.read", "amber"],
      ["dram.write", "coral"],
    ],
  ],
];

const spanOf = (kernel) =>
  [kernel.get("start"), kernel.get("start") + kernel.get("cycles")].map(
    (cycle) => cycle / kernel.run.gpu.clock,
  );

function kernelLanes(scope, time) {
  const { run } = scope,
    lanes = Math.min(run.streams.length, MOST_LANES);
  const laneOf = (kernel) => Math.min(kernel.get("stream"), lanes - 1);
  const boxOf = (kernel) => [
    ...spanOf(kernel),
    lanes - laneOf(kernel) - 0.9,
    lanes - laneOf(kernel) - 0.1,
  ];
  const chosen = new Set(scope.kernels);
  return chartHost((width) => {
    const plot = new Plot({
      width,
      height: 24 * lanes + 4,
      left: TIMELINE_LEFT,
      top: 0,
      x: { ...time, bare: true },
      y: { min: 0, max: lanes, bare: true, tight: true },
    });
    for (const [color, kernels] of groupBy(run.kernels, (kernel) => kernel.color)) {
      plot.boxes(kernels.filter((kernel) => !chosen.has(kernel)).map(boxOf), color, 0.25);
      plot.boxes(kernels.filter((kernel) => chosen.has(kernel)).map(boxOf), color);
    }
    plot.add(
      run.kernels
        .filter((kernel) => chosen.has(kernel))
        .map((kernel) => {
          const [from, to, low] = boxOf(kernel),
            room = Math.floor((plot.x(to) - plot.x(from) - 12) / 6.6);
          return (
            room > 4 &&
            svg(
              "text.tag",
              { x: plot.x(from) + 6, y: plot.y(low) - 6 },
              clip(bareName(kernel.name), room),
            )
          );
        }),
    );
    for (let lane = 0; lane < lanes; lane++) {
      const name =
        lane + 1 === lanes && run.streams.length > lanes
          ? "others"
          : `stream ${run.streamNames[lane]}`;
      const fitted = name.length > 10 ? `…${name.slice(-7)}` : name;
      plot.remark(fitted, [time.min, lanes - lane - 0.5], { anchor: "end", dx: -7, dy: 4 });
    }
    plot.onHover((x, y) => {
      const lane = lanes - 1 - Math.floor(plot.y.invert(y)),
        [from, to] = [plot.x.invert(x - 1), plot.x.invert(x + 1)];
      const kernel = run.kernels.find(
        (one) => laneOf(one) === lane && spanOf(one)[0] <= to && from <= spanOf(one)[1],
      );
      return (
        kernel && {
          at: [plot.x.invert(x)],
          choose: () => choose(kernel),
          tip: scopeTip(kernel, ["Start", seconds(spanOf(kernel)[0])]),
        }
      );
    });
    return plot.element;
  });
}

function trackChart(scope, time, curves, isLast) {
  const { timeline, gpu } = scope.run,
    binSeconds = timeline.binCycles / gpu.clock;
  const {
    unit,
    values: { length: bins },
  } = curves[0];
  const format = unit === "B/s" ? byteRate : rounded;
  return chartHost((width) => {
    const plot = new Plot({
      width,
      height: isLast ? 108 : 74,
      left: TIMELINE_LEFT,
      top: 8,
      x: { ...time, bare: !isLast },
      y: { min: 0, max: largest(curves.flatMap((curve) => curve.values)), format },
    });
    if (scope.kernels.length < scope.run.kernels.length)
      plot.boxes(
        scope.kernels.map((kernel) => [...spanOf(kernel), 0, plot.y.max]),
        paint("grey"),
        0.3,
      );
    for (const { values, color } of curves) {
      const steps = values.flatMap((value, bin) => [
        [bin * binSeconds, value],
        [(bin + 1) * binSeconds, value],
      ]);
      plot.area(steps, color, 0.16);
      plot.line(steps, color, { width: 1.1 });
    }
    plot.onHover((x) => {
      const bin = Math.floor(plot.x.invert(x) / binSeconds);
      return bin >= 0 && bin < bins
        ? {
            at: [(bin + 0.5) * binSeconds],
            tip: [
              `${seconds(bin * binSeconds)}, cycle ${whole(bin * timeline.binCycles)}`,
              ...curves.map(({ label, values, color }) => [label, format(values[bin]), color]),
            ],
          }
        : null;
    });
    return plot.element;
  });
}

function timelineCard(scope) {
  const { timeline, gpu } = scope.run,
    bins = timeline.tracks.ipc.values.length;
  const heading = { id: "timeline", title: "Timeline", wide: true };
  if (!bins) return card(heading, empty("No time passed."));
  const time = {
    label: "simulated time",
    min: 0,
    max: (bins * timeline.binCycles) / gpu.clock,
    tight: true,
    format: seconds,
  };
  const active = TIMELINE_ROWS.map(([title, tracks]) => [
    title,
    tracks.map(([key, color]) => ({ ...timeline.tracks[key], color: paint(color) })),
  ]).filter(([, curves], i) => !i || curves.some(({ values }) => values.some(Boolean)));
  const rows = active.map(([title, curves], i) =>
    html(
      "div",
      html("div.controls", html("h3", title), curves.length > 1 && legend(curves)),
      trackChart(scope, time, curves, i + 1 === active.length),
    ),
  );
  return card(
    { ...heading, text: `The whole run, in steps of ${whole(timeline.binCycles)} cycles.` },
    scope.run.kernels.length > 1 && kernelLanes(scope, time),
    rows,
  );
}
