// The memory hierarchy as a diagram, with the traffic at each level.
"use strict";

const NODE = { width: 150, height: 132, pitch: 268, gap: 14 };

// A band with a head, as thick as its traffic. `direction` is 1 to the right and -1 to the left.
function arrow(from, to, y, thickness, direction) {
  const [tail, tip] = direction > 0 ? [from, to] : [to, from];
  const half = thickness / 2,
    neck = tip - direction * (7 + half / 2);
  return pathThrough([
    [tail, y - half],
    [neck, y - half],
    [neck, y - half - 3.5],
    [tip, y],
    [neck, y + half + 3.5],
    [neck, y + half],
    [tail, y + half],
  ]);
}

function trafficLines(scope, key) {
  return [
    ["Requests", whole(scope.get(`requests:${key}`))],
    ["Requests a second", prefixed(scope.get(`request_rate:${key}`))],
    ["Bytes", whole(scope.get(`bytes:${key}`))],
    ["Bandwidth", byteRate(scope.get(`rate:${key}`))],
  ];
}

// What a level serves, drawn in the gap to its left: reads flow towards the SMs.
function trafficArrows(scope, { level, x, y }, mostBytes) {
  const from = x - NODE.pitch + NODE.width + 7,
    to = x - 7;
  const draw = (kinds, label, color, direction) => {
    const keys = kinds
      .map((kind) => `${level}.${kind}`)
      .filter((key) => scope.run.columns.has(`bytes:${key}`));
    const bytes = sum(keys.map((key) => scope.get(`bytes:${key}`)));
    const thickness = 1.5 + 24 * Math.min(ratio(bytes, mostBytes), 1.5);
    const middle = y + NODE.height / 2 + direction * (thickness / 2 + 7);
    const textY = middle + direction * (thickness / 2 + 8) + (direction > 0 ? 9 : 0);
    const tip = () => [
      capitalised(label),
      ...keys.flatMap((key) => [key, ...trafficLines(scope, key)]),
    ];
    return svg(
      "g",
      { tip },
      svg("path", {
        d: arrow(from, to, middle, thickness, direction),
        fill: paint(bytes ? color : "line"),
      }),
      svg(
        "text",
        { x: (from + to) / 2, y: textY, "text-anchor": "middle" },
        svg(bytes ? "tspan.amount" : "tspan", binarySize(bytes)),
        ` ${label}`,
      ),
    );
  };
  return [draw(["read"], "read", "blue", -1), draw(["write", "atomic"], "written", "coral", 1)];
}

function levelNode(scope, { level, name, size, note, x, y }) {
  const share = scope.get(`share:${level}`),
    inner = NODE.width - 28;
  const peak = scope.run.gpu.peaks[TERMS.levels.findIndex(({ key }) => key === level)];
  const isLimit = level === scope.bottleneck.replace(/^network_.*/, "noc");
  const color = paint(isLimit ? "amber" : "teal");
  const text = (tag, dy, ...content) => svg(tag, { x: 14, y: dy }, content);
  const meter = (width, fill) => svg("rect", { x: 14, y: 73, width, height: 7, rx: 2.5, fill });
  const tip = () => [
    name,
    ...trafficLines(scope, level),
    ["Peak", byteRate(peak)],
    scope.before && ["Share of peak before", percent(scope.before.get(`share:${level}`))],
  ];
  return svg(
    "g",
    { transform: `translate(${x} ${y})`, tip },
    svg("rect.node", {
      width: NODE.width,
      height: NODE.height,
      rx: 9,
      style: isLimit && `stroke: ${color}; fill: ${tint(color, 0.08)}`,
    }),
    text("text.name", 26, name),
    svg("text", { x: NODE.width - 14, y: 26, "text-anchor": "end" }, size),
    isLimit && svg("text.flag", { x: NODE.width - 14, y: 101, "text-anchor": "end" }, "LIMIT"),
    text("text", 62, svg("tspan.figure", percent(share)), " of peak"),
    meter(inner, paint("line")),
    meter(inner * Math.min(share, 1), color),
    text("text.amount", 101, byteRate(scope.get(`rate:${level}`))),
    text("text", 118, note),
  );
}

function instructionNode(scope, height) {
  const flows = TERMS.flows.filter(
    ({ key, level }) => (level === 0 || key.startsWith("shared.")) && scope.get(`requests:${key}`),
  );
  const tip = () => [
    "Memory instructions",
    ...flows.map(({ key }) => [key, whole(scope.get(`requests:${key}`))]),
  ];
  return svg(
    "g",
    { tip },
    svg("rect.node", { width: NODE.width, height, rx: 9, style: "fill: var(--sunken)" }),
    svg("text.name", { x: 10, y: 26 }, counted(scope.run.gpu.sms, "SM")),
    svg("text", { x: 10, y: 44 }, flows.length ? "warp requests" : "no memory requests"),
    flows.map(({ key }, i) => [
      svg("text", { x: 10, y: 68 + 18 * i }, key.replace(".", " ")),
      svg(
        "text.amount",
        { x: NODE.width - 10, y: 68 + 18 * i, "text-anchor": "end" },
        prefixed(scope.get(`requests:${key}`)),
      ),
    ]),
  );
}

// What became of the sectors at each level.
function outcomeBars(scope, x, y) {
  const reads = (cache) =>
    [
      ["hit", "hits", "teal"],
      ["already on their way", "merged", "sky"],
      ["missed", "misses", "grey"],
    ].map(([label, key, color]) => [label, scope.get(`${cache}.read_${key}`), color]);
  const rowHits = scope.get("dram.row_hits");
  const rowMisses = scope.get("dram.read_sectors") + scope.get("dram.write_sectors") - rowHits;
  const width = 2 * NODE.pitch + NODE.width;
  return [
    ["Sectors read at the L1", reads("l1")],
    ["Sectors read at the L2", reads("l2")],
    [
      "Sectors at DRAM",
      [
        ["in an open row", rowHits, "teal"],
        ["opened a row", rowMisses, "grey"],
      ],
    ],
  ].map(([title, parts], i) => {
    const counts = parts.map(([, count]) => count),
      total = sum(counts);
    const bar = (from, share, color) =>
      svg("rect", {
        x: from * width,
        y: 19,
        width: Math.max(share * width, 0),
        height: 9,
        fill: paint(color),
      });
    const tip = () => [
      title,
      ...parts.map(([label, count, color]) => [label, whole(count), paint(color)]),
    ];
    return svg(
      "g",
      { transform: `translate(${x} ${y + 42 * i})`, tip },
      svg("text", { y: 12 }, title, " ", svg("tspan.amount", { dx: 3 }, prefixed(total))),
      svg(
        "text",
        { x: width, y: 12, "text-anchor": "end" },
        parts
          .filter(([, count]) => count)
          .map(([label, count, color]) => [
            svg("tspan", { fill: paint(color) }, "\u2003■ "),
            `${percent(count / total)} ${label}`,
          ]),
      ),
      bar(0, 1, "grid"),
      parts.map(([, count, color], j) =>
        bar(ratio(sum(counts.slice(0, j)), total), ratio(count, total), color),
      ),
    );
  });
}

function hierarchyDiagram(scope) {
  const { gpu } = scope.run;
  const pace = (level) => `${prefixed(scope.get(`request_rate:${level}`))} requests/s`;
  const nodes = [
    {
      level: "l1",
      name: "L1",
      note: pace("l1"),
      size: scope.kernels.length === 1 && binarySize(scope.kernels[0].get("l1_size")),
    },
    { level: "noc", name: "Network", note: pace("noc") },
    {
      level: "l2",
      name: "L2",
      note: pace("l2"),
      size: binarySize(gpu.capacities[TERMS.actualCapacity]),
    },
    { level: "dram", name: "DRAM", note: pace("dram"), size: `${gpu.channels} ch.` },
  ].map((node, i) => ({ ...node, x: (i + 1) * NODE.pitch, y: 0 }));
  nodes.push({
    level: "shared",
    name: "Shared",
    x: NODE.pitch,
    y: NODE.height + NODE.gap,
    note: `${prefixed(scope.get("shared.bank_conflicts"))} bank conflicts`,
  });

  const height = nodes.at(-1).y + NODE.height;
  const mostBytes = largest(
    TERMS.flows.filter(({ level }) => level).map(({ key }) => scope.get(`bytes:${key}`)),
  );
  return html(
    "div.scroller",
    svg(
      "svg.diagram",
      {
        viewBox: `0 0 ${4 * NODE.pitch + NODE.width} ${height}`,
        role: "img",
        "aria-label": "Memory hierarchy",
      },
      instructionNode(scope, height),
      nodes.map((node) => [trafficArrows(scope, node, mostBytes), levelNode(scope, node)]),
      outcomeBars(scope, 2 * NODE.pitch, nodes.at(-1).y + 16),
    ),
  );
}

function flowTable(scope) {
  const figure = (label, group, format) => ({
    label,
    format,
    width: 150,
    value: ({ key }) => scope.get(`${group}:${key}`),
  });
  return table({
    rows: TERMS.flows.filter(
      ({ key }) => scope.get(`requests:${key}`) || scope.get(`bytes:${key}`),
    ),
    visibleRows: TERMS.flows.length,
    columns: [
      { label: "Level", text: true, value: (flow) => capitalised(TERMS.levels[flow.level].label) },
      { label: "Kind", text: true, value: (flow) => flow.label },
      figure("Requests", "requests", whole),
      figure("Requests a second", "request_rate", compact),
      figure("Bytes", "bytes", whole),
      figure("Bandwidth", "rate", byteRate),
    ],
  });
}

function memoryCard(scope) {
  return card(
    {
      id: "memory",
      title: "Memory hierarchy",
      wide: true,
      text:
        "Each level counts only what it serves. " +
        "Arrows are as thick as their bytes; atomics count as written.",
    },
    hierarchyDiagram(scope),
    disclosure("Rates by level and kind", () => flowTable(scope)),
  );
}
