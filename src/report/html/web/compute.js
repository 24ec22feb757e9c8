// The SMs: what is busy, the roofline, stalls and bank conflicts.
"use strict";

function resourceCard(scope) {
  const busy = TERMS.resources
    .filter(({ key }) => scope.get(`use:${key}`) || scope.before?.get(`use:${key}`))
    .map(({ key, label: phrase }) => {
      const label = capitalised(
        phrase.replace(/^the /, "").replace(/^(fp\d+|sfu)/, (name) => name.toUpperCase()),
      );
      const share = scope.get(`use:${key}`),
        before = scope.before?.get(`use:${key}`);
      return {
        label,
        share,
        before,
        color: paint(key === scope.bottleneck ? "amber" : "teal"),
        tip: () => [
          label,
          ["Busy", percent(share)],
          isShown(before) && ["Before", percent(before)],
        ],
      };
    })
    .sort((a, b) => b.share - a.share)
    .slice(0, 11);
  const text =
    "Each resource's share of the time, over the whole GPU. " +
    `SMs held a block for ${percent(scope.get("active_share"))}.`;
  return card(
    { id: "compute", title: "What is busy", text },
    busy.length ? shareBars(busy) : empty("Nothing."),
  );
}

function rooflinePoint(scope) {
  const at = [scope.get("intensity"), scope.get("flops")];
  const tip = () =>
    scopeTip(
      scope,
      ["Performance", prefixed(at[1], "FLOP/s")],
      ["Intensity", `${rounded(at[0])} FLOP/B`],
    );
  return { at, tip, choose: scope.run.details && (() => choose(scope)) };
}

function rooflineCard(scope) {
  const isPlaced = (one) => one.get("flops") > 0 && one.get("intensity") > 0;
  const { run } = scope,
    peak = scope.get("peak_flops"),
    flops = scope.get("flops");
  const bandwidth = run.gpu.peaks.at(-1),
    ridge = peak / bandwidth;
  const groups = groupBy(run.kernels.filter(isPlaced), (kernel) => kernel.color);
  const series = [...groups].map(([color, kernels]) => ({
    color,
    points: kernels.map(rooflinePoint),
  }));
  if (scope.before && isPlaced(scope.before))
    series.push({ color: paint("grey"), size: 12, points: [rooflinePoint(scope.before)] });

  const text = !flops
    ? "No floating-point work here."
    : `${prefixed(flops, "FLOP/s")}, ${percent(flops / peak)} of the peak for its precisions, ` +
      (isPlaced(scope)
        ? `at ${rounded(scope.get("intensity"))} operations per DRAM byte.`
        : "with no DRAM traffic.");
  const heading = { title: "Roofline", text };
  const places = [
    ...series.flatMap((one) => one.points),
    ...[scope].filter(isPlaced).map(rooflinePoint),
  ].map(({ at }) => at);
  if (!places.length)
    return card(heading, empty("No kernel has both floating-point work and DRAM traffic."));

  const xs = [ridge / 10, ridge * 5, ...places.map(([x]) => x)],
    ys = [peak, ...places.map(([, y]) => y)];
  const below = (plot) => {
    const start = Math.max(plot.x.min, plot.y.min / bandwidth),
      middle = Math.sqrt(start * ridge);
    const roof = [
      [start, start * bandwidth],
      [ridge, peak],
      [plot.x.max, peak],
    ];
    plot.area(roof, paint("blue"), 0.07);
    plot.line(roof, paint("soft"), { width: 1.5 });
    plot.remark(prefixed(peak, "FLOP/s"), roof[2], { anchor: "end", dy: -7 });
    plot.remark(`DRAM, ${byteRate(bandwidth)}`, [middle, middle * bandwidth], {
      anchor: "end",
      dx: -6,
      dy: -7,
    });
  };
  const above = (plot) => {
    const named = run.functions.filter(
      (one) => one.kernels.length === 1 && isPlaced(one) && one.row !== scope.row,
    );
    for (const one of run.kernels.length <= 8 ? named : [])
      plot.remark(clip(bareName(one.name), 20), rooflinePoint(one).at, { dx: 8, dy: 4 });
    if (!isPlaced(scope)) return;
    const { at } = rooflinePoint(scope);
    plot.add(
      svg("circle.cursor", { cx: plot.x(at[0]), cy: plot.y(at[1]), r: 8, "stroke-width": 1.5 }),
    );
    plot.remark(clip(scope.title, 28), at, { anchor: "middle", dy: 22 });
  };
  return card(
    heading,
    pointChart({
      height: 290,
      series,
      below,
      above,
      x: {
        label: "operations per DRAM byte",
        log: true,
        tight: true,
        min: smallest(xs) / 3,
        max: largest(xs) * 3,
      },
      y: {
        label: "operations per second",
        log: true,
        tight: true,
        max: largest(ys) * 2.5,
        min: Math.min(smallest(ys) / 4, peak / 30),
      },
    }),
  );
}

const SLOT_LOOKS = {
  issued: ["Issued", "green"],
  idle: ["No warp to run", "grey"],
  memory: ["Memory", "amber"],
  dependency: ["Arithmetic result", "blue"],
  shared: ["Shared memory", "teal"],
  barrier: ["Barrier", "violet"],
  fence: ["Fence", "brown"],
  fetch: ["Branch or fetch", "sky"],
  pipe: ["Pipe busy", "coral"],
  lsu: ["Load-store queue full", "pink"],
  register_banks: ["Register banks", "soft"],
};

function slotParts(valueOf, format) {
  return TERMS.slots.map(({ key }) => {
    const reason = key.split(".").at(-1),
      value = valueOf(key, reason);
    const [label, color] = SLOT_LOOKS[reason] ?? [reason, "grey"];
    const meaning = TERMS.counters.find((counter) => counter.key === `stall.${reason}`)?.meaning;
    return {
      key,
      reason,
      value,
      label,
      color: paint(color),
      tip: () => [label, meaning, ["Scheduler cycles", format(value)]],
    };
  });
}

function stallCard(scope) {
  const parts = slotParts((key) => scope.get(`slot:${key}`), percent)
    .map((part) => ({ ...part, share: part.value, before: scope.before?.get(`slot:${part.key}`) }))
    .filter((part) => part.share || part.before)
    .sort((a, b) => (b.reason === "issued") - (a.reason === "issued") || b.share - a.share);
  return card(
    {
      id: "stalls",
      title: "Why warps stalled",
      text: "Every cycle of every warp scheduler, by what it did or waited for.",
    },
    stackedBar(parts),
    shareBars(parts),
  );
}

function instructionCounter(instruction, key) {
  return (
    instruction.counters[TERMS.instructionCounters.findIndex((counter) => counter.key === key)] ?? 0
  );
}

function instructionColumns(scope, instructions) {
  const hasOwners = scope.run.functions.length > 1 && instructions[0].owner;
  const mono = (text) => html("span.mono", text);
  return [
    hasOwners && {
      label: "Function",
      text: true,
      width: 130,
      value: (one) => one.owner.name,
      format: (name, one) => [swatch(one.owner.color), bareName(name)],
    },
    {
      label: "PC",
      width: 62,
      rising: true,
      value: (one) => one.pc,
      format: (pc) => mono(pc.toString(16).padStart(4, "0")),
    },
    instructions.some((one) => one.line) && {
      label: "Line",
      width: 50,
      rising: true,
      value: (one) => one.line,
      format: String,
    },
    { label: "Opcode", text: true, least: 100, value: (one) => one.opcode, format: mono },
  ].filter(Boolean);
}

function estimateNote(scope, instructions = []) {
  const isPartial = instructions.some(
    ({ owner = scope }) => owner.details.kernels < owner.kernels.length,
  );
  return isPartial
    ? " Instructions' shares are estimated from each function's longest launches."
    : "";
}

function stallingCard(scope) {
  const rows = scope.details?.stalling;
  const text =
    "A silent scheduler's cycles go to the instruction that it issued next." +
    estimateNote(scope, rows);
  const heading = { title: "Instructions that waited longest", text };
  if (!rows?.length) return card(heading, rows ? empty("No instruction stalled.") : lacksDetails());
  const reasons = (share, one) =>
    stackedBar(
      slotParts((key, reason) => instructionCounter(one, `stall.${reason}`), whole),
      { length: share / rows[0].share, thin: true },
    );
  return card(
    heading,
    table({
      rows,
      columns: [
        ...instructionColumns(scope, rows),
        { label: "Of stalls", width: 70, value: (one) => one.share, format: percent },
        { label: "By reason", width: 110, value: (one) => one.share, format: reasons },
      ],
    }),
  );
}

function conflictCard(scope) {
  const conflicts = scope.get("shared.bank_conflicts"),
    passes = scope.get("shared.passes");
  const text = !passes
    ? "No shared memory was used."
    : !conflicts
      ? "No shared-memory access had a conflict."
      : `Conflicts cost ${percent(conflicts / passes)} of the ${whole(passes)} passes ` +
        "through the shared-memory banks.";
  const kinds = [
    ["Shared loads", scope.get("shared.loads"), "shared.load_conflicts"],
    ["Shared stores", scope.get("shared.stores"), "shared.store_conflicts"],
    ["Shared atomics", scope.get("shared.atomics"), "shared.atomic_conflicts"],
    ["L1", scope.get("requests:instructions") - scope.get("constant.loads"), "l1.bank_conflicts"],
  ].map(([label, requests, extra]) => ({ label, requests, extra: scope.get(extra) }));
  const byKind = table({
    rows: kinds,
    columns: [
      { label: "Access", text: true, value: (kind) => kind.label },
      { label: "Requests", width: 120, value: (kind) => kind.requests },
      { label: "Extra passes", width: 120, value: (kind) => kind.extra },
      {
        label: "For each",
        width: 90,
        value: (kind) => (kind.requests ? kind.extra / kind.requests : null),
      },
    ],
  });
  const rows = scope.details?.conflicting;
  return card(
    { title: "Bank conflicts", text: text + estimateNote(scope, rows) },
    byKind,
    rows?.length > 0 &&
      table({
        rows,
        columns: [
          ...instructionColumns(scope, rows),
          {
            label: "Of extra passes",
            width: 120,
            value: (one) => one.share,
            format: percent,
            shade: (share) => barShade(share, paint("coral")),
          },
          {
            label: "For each",
            width: 90,
            value: (one) => ratio(one.weight, instructionCounter(one, "issued")),
          },
        ],
      }),
  );
}
