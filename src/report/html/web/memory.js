// Where reads spend their time, and what a larger L2 would do.
"use strict";

const STAGE_LOOKS = {
  l1: ["L1", "blue"],
  network_out: ["Network out", "violet"],
  l2_queue: ["L2 queue", "sky"],
  l2: ["L2", "teal"],
  dram_queue: ["DRAM queue", "coral"],
  dram: ["DRAM", "amber"],
  network_back: ["Network back", "pink"],
  total: ["Total", "soft"],
};

function stageParts(scope) {
  return TERMS.stages.map(({ key, meaning }) => {
    const [label, color] = STAGE_LOOKS[key] ?? [key, "grey"],
      value = scope.get(`stage:${key}`);
    return {
      label,
      value,
      color: paint(color),
      tip: () => [label, meaning, ["Mean", `${rounded(value)} cycles`]],
    };
  });
}

// Buckets widen with latency, so drawing them equally wide makes the axis logarithmic.
function latencyHistogram({ buckets, median, p99 }, stage, bucketCount) {
  const starts = TERMS.bucketStarts,
    reads = sum(buckets);
  const span = (i) =>
    i + 2 === starts.length
      ? `${whole(starts[i])} or more`
      : starts[i + 1] - starts[i] > 1
        ? `${whole(starts[i])} to ${whole(starts[i + 1] - 1)}`
        : whole(starts[i]);
  const columns = Array.from({ length: bucketCount }, (_, i) => ({
    from: i,
    to: i + 1,
    value: ratio(buckets[i] ?? 0, reads),
    tip: () => [
      `${span(i)} cycles`,
      ["Reads", whole(buckets[i] ?? 0)],
      ["Share", percent(ratio(buckets[i] ?? 0, reads))],
    ],
  }));
  const ticks = bucketCount > 44 ? [0, 12, 28, 44, 60] : [0, 4, 12, 20, 28, 36];
  return titled(
    stage.label,
    `median ${whole(median)}, 99% within ${whole(p99)}`,
    columnChart({
      height: 128,
      columns,
      color: stage.color,
      x: { label: "core cycles", ticks, format: (i) => whole(starts[i]) },
      y: { label: "reads", format: percentTick },
    }),
  );
}

function latencyCard(scope) {
  const heading = { id: "latency", title: "Where a read spends its time", wide: true };
  if (!scope.get("timed_reads")) return card(heading, empty("No read left an SM."));

  const stages = stageParts(scope),
    total = stages.at(-1).value;
  const earlier = scope.before && stageParts(scope.before);
  const longest = Math.max(total, earlier?.at(-1).value ?? 0);
  const histograms = scope.details?.latency;
  const bucketCount = histograms && largest(histograms.map(({ buckets }) => buckets.length)) + 1;
  const text =
    `The ${whole(scope.get("timed_reads"))} reads that left an SM ` +
    `took ${rounded(total)} core cycles ` +
    `on average${earlier ? `, against ${rounded(earlier.at(-1).value)} before (thin bar)` : ""}. ` +
    "A stage that a read skips counts as zero." +
    coverage(scope, "Histograms cover");
  return card(
    { ...heading, text },
    stackedBar(stages.slice(0, -1), { length: total / longest }),
    earlier &&
      stackedBar(earlier.slice(0, -1), { length: earlier.at(-1).value / longest, thin: true }),
    legend(stages.slice(0, -1).map((stage) => ({ ...stage, value: rounded(stage.value) }))),
    histograms
      ? multiples(
          270,
          stages.map((stage, i) =>
            latencyHistogram(
              histograms[i],
              stage,
              Math.min(bucketCount, TERMS.bucketStarts.length - 1),
            ),
          ),
        )
      : lacksDetails(),
  );
}

function curveSeries(scope, label, color, dashed) {
  const points = scope.run.gpu.capacities.map((bytes, i) => {
    const misses = scope.get(`miss_ratio:${i}`);
    return {
      at: [bytes, misses],
      tip: () => [`${binarySize(bytes)} of L2`, [`${label}: reads that miss`, percent(misses)]],
    };
  });
  return { label, color: paint(color), points, joined: true, dashed, size: 7 };
}

function curveCard(scope) {
  const heading = {
    id: "cache",
    title: "Would a bigger L2 help?",
    text: scope.phrase("curve_sentence"),
  };
  if (!scope.get("has_curve")) return card(heading, empty("No miss-ratio curve."));

  const { capacities } = scope.run.gpu,
    actual = capacities[TERMS.actualCapacity];
  const floor = scope.get("compulsory"),
    footprint = scope.get("footprint");
  const now = curveSeries(scope, "This run", "teal");
  const below = (plot) => {
    const upright = (bytes, color) =>
      plot.line(
        [
          [bytes, 0],
          [bytes, plot.y.max],
        ],
        paint(color),
        { width: 1.2 },
      );
    plot.area(
      now.points.map((point) => point.at),
      now.color,
    );
    plot.line(
      [
        [plot.x.min, floor],
        [plot.x.max, floor],
      ],
      paint("faint"),
      { width: 1, dashed: true },
    );
    upright(actual, "ink");
    if (footprint >= plot.x.min && footprint <= plot.x.max) upright(footprint, "amber");
  };
  const key = legend([
    { label: "This L2", value: binarySize(actual), color: paint("ink") },
    {
      label: scope.kernels.length > 1 ? "Largest kernel's footprint" : "Footprint",
      value: binarySize(footprint),
      color: paint("amber"),
    },
    { label: "Compulsory misses, dashed", value: percent(floor), color: paint("faint") },
  ]);
  const series = [
    scope.before?.get("has_curve") && curveSeries(scope.before, "Before", "grey", true),
    now,
  ].filter(Boolean);
  const highest = largest(series.flatMap(({ points }) => points.map(({ at }) => at[1])));
  return card(
    heading,
    key,
    pointChart({
      height: 240,
      below,
      series,
      x: { label: "L2 capacity", log: true, tight: true, ticks: capacities, format: binarySize },
      y: { label: "read sectors that miss", max: Math.max(highest, 0.1), format: percentTick },
    }),
  );
}
