// The list of kernels, from which the reader chooses what the rest of the page shows.
"use strict";

const dimensions = (kernel, key) =>
  ["x", "y", "z"]
    .map((axis) => kernel.get(`${key}:${axis}`))
    .join("×")
    .replace(/(×1)+$/, "");
const speedup = (scope) =>
  scope.before ? ratio(scope.before.get("seconds"), scope.get("seconds")) : null;

function kernelColumns(run, scopes, kind) {
  const figure = (label, key, format, width, more) => ({
    label,
    value: (scope) => scope.get(key),
    format,
    width,
    ...more,
  });
  const share = (label, key, color, width = 78) =>
    figure(label, key, percent, width, {
      shade: color && ((value) => barShade(value, paint(color))),
    });
  const hitRate = (label, cache) => ({
    label,
    format: percent,
    width: 78,
    value: (scope) => (scope.get(`${cache}.read_sectors`) ? scope.get(`${cache}_hit_rate`) : null),
  });
  const longest = largest(scopes.map((scope) => scope.get("cycles")));
  return [
    kind === "kernels" && figure("Id", "id", String, 58, { rising: true }),
    {
      label: "Name",
      text: true,
      value: (scope) => scope.name,
      format: (name, scope) => [kind !== "streams" && swatch(scope.color), shortName(name)],
    },
    kind !== "kernels" && { label: "Launches", value: (scope) => scope.kernels.length, width: 80 },
    figure("Cycles", "cycles", whole, 118, {
      shade: (cycles) => barShade(cycles / longest, paint("blue")),
    }),
    figure("Time", "seconds", seconds, 76),
    run.whole.before && {
      label: "Speed-up",
      value: speedup,
      format: times,
      width: 84,
      shade: (factor) => differenceShade(1 / factor - 1),
    },
    figure("IPC", "ipc", hundredths, 62, { help: "Warp instructions per cycle, of the whole GPU" }),
    share("Occupancy", "occupancy", null, 98),
    hitRate("L1 hits", "l1"),
    hitRate("L2 hits", "l2"),
    share("DRAM use", "share:dram", "amber", 88),
    { label: "Limited by", text: true, value: (scope) => scope.phrase("limiter"), width: 216 },
  ].filter(Boolean);
}

// Returns the card, and a function that marks the chosen scope.
function kernelList(run) {
  const views = [
    ["kernels", "Launches"],
    ["functions", "Functions"],
    ["streams", "Streams"],
  ].filter(([kind]) => kind !== "streams" || run.streams.length > 1);
  const place = html("div");
  let list,
    chosen,
    query = "";

  const buttons = views.map(([kind, label], i) =>
    html(
      "button",
      { onclick: () => show(i) },
      `${label} `,
      html("span.soft", whole(run[kind].length)),
    ),
  );
  function show(view) {
    const [kind] = views[view];
    const columns = kernelColumns(run, run[kind], kind);
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === view));
    list = new Table({
      columns,
      rows: run[kind],
      visibleRows: 8,
      sortBy: columns.find((column) => column.label === "Cycles"),
      choose: (scope) => choose(scope === chosen ? run.whole : scope),
      isChosen: (scope) => scope === chosen,
    });
    list.filter(query);
    refill(place, list.element);
  }
  const isRepetitive = run.functions.length > 1 && run.kernels.length > 8 * run.functions.length;
  show(isRepetitive ? 1 : 0);

  const search = filterBox("by name or limit", (text) => list.filter((query = text)));
  const controls = html(
    "div.controls",
    html("h2", "Kernels"),
    html("div.switch", buttons),
    html("span.soft", "Choose a row to see it below."),
    search,
  );
  const mark = (scope) => {
    chosen = scope;
    list.draw();
  };
  return [card({ id: "kernels", wide: true }, controls, place), mark];
}

function launchFacts(kernel) {
  return facts([
    [dimensions(kernel, "grid"), "blocks"],
    [dimensions(kernel, "block"), "threads a block"],
    [whole(kernel.get("registers")), "registers a thread"],
    [binarySize(kernel.get("shared_size")), "of shared memory"],
    [
      whole(kernel.get("blocks_per_sm")),
      `${kernel.get("blocks_per_sm") === 1 ? "block" : "blocks"} per SM, ` +
        `set by ${kernel.phrase("occupancy_limit").replace("_", " ")}`,
    ],
    kernel.run.streams.length > 1 && [kernel.run.streams[kernel.get("stream")].name, ""],
    kernel.get("is_cut") && ["Cut short", "by a limit"],
  ]);
}

function headlineTiles(scope) {
  const tile = (label, key, format, note, better) => {
    const value = scope.get(key),
      before = scope.before?.get(key);
    return {
      label,
      value: format(value),
      note: isShown(before) ? changeNote(value, before, format, better) : note,
    };
  };
  const gpu = scope.run.gpu;
  const lanes = ratio(scope.get("thread_instructions"), scope.get("warp_instructions"));
  return tiles([
    tile("Simulated time", "seconds", seconds, `${whole(scope.get("cycles"))} cycles`, -1),
    tile("Warp instructions", "warp_instructions", compact, `${rounded(lanes)} active lanes of 32`),
    tile(
      "Instructions a cycle",
      "ipc",
      rounded,
      `${rounded(scope.get("ipc") / gpu.sms)} on each SM`,
      1,
    ),
    tile("Occupancy", "occupancy", percent, `of ${percent(scope.get("most_occupancy"))} possible`),
    tile(
      "L2 read hits",
      "l2_hit_rate",
      percent,
      `${percent(scope.get("l1_hit_rate"))} in the L1`,
      1,
    ),
    tile("DRAM traffic", "rate:dram", byteRate, `${percent(scope.get("share:dram"))} of peak`),
    tile("Read latency", "stage:total", rounded, "cycles for an L1 miss", -1),
  ]);
}
