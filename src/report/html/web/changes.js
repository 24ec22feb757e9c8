// What changed since a baseline run.
"use strict";

const relativeChange = (now, before) => (before ? now / before - 1 : now ? null : 0);

// `better` is 1 if more is better, -1 if less is, and undefined if neither.
function changeNote(now, before, format, better) {
  if (now === before) return "unchanged";
  const change = relativeChange(now, before);
  const tag = !better ? "b" : (now - before) * better > 0 ? "b.good" : "b.bad";
  const amount =
    format === percent
      ? signed(100 * (now - before), (points) => `${points.toFixed(1)} points`)
      : change === null
        ? "up"
        : signedPercent(change);
  return [html(tag, amount), ` from ${format(before)}`];
}

const changeColumn = (now, before) => ({
  label: "Change",
  width: 90,
  format: signedPercent,
  rank: Math.abs,
  shade: differenceShade,
  value: (row) => relativeChange(now(row), before(row)),
});

function changedSettings(run, baseline) {
  const [now, before] = [run, baseline].map(({ gpu }) => new Map(Object.entries(gpu.settings)));
  const rows = [...new Set([...now.keys(), ...before.keys()])]
    .map((key) => [key, before.get(key) ?? "–", now.get(key) ?? "–"])
    .filter((row) => row[1] !== row[2]);
  if (run.trace !== baseline.trace) rows.unshift(["trace", baseline.trace, run.trace]);
  const columns = ["Setting", "Before", "Now"].map((label, i) => ({
    label,
    text: true,
    value: (row) => row[i],
  }));
  return titled(
    "Settings",
    null,
    rows.length ? table({ rows, columns, visibleRows: 5 }) : html("p.soft", "None differs."),
  );
}

function changedCounters(run, baseline) {
  const [now, before] = [run, baseline].map(
    ({ whole: all }) =>
      ({ key }) =>
        all.get(key),
  );
  const rows = TERMS.counters.filter((counter) => now(counter) !== before(counter));
  const change = changeColumn(now, before);
  const columns = [
    { label: "Counter", text: true, value: ({ key }) => key },
    { label: "Before", width: 120, value: before },
    { label: "Now", width: 120, value: now },
    change,
  ];
  return titled(
    "Counters",
    `${whole(rows.length)} of ${whole(TERMS.counters.length)} differ`,
    rows.length > 0 && table({ rows, columns, sortBy: change, visibleRows: 7 }),
  );
}

function changedKernels(paired) {
  const pointOf = (kernel) => ({
    at: [kernel.before.get("seconds"), kernel.get("seconds")],
    choose: () => choose(kernel),
    tip: () =>
      scopeTip(
        kernel,
        ["Before", seconds(kernel.before.get("seconds"))],
        ["Speed-up", times(speedup(kernel))],
      ),
  });
  const series = [...groupBy(paired, (kernel) => kernel.color)].map(([color, kernels]) => ({
    color,
    points: kernels.map(pointOf),
  }));
  return titled(
    "Each kernel's time",
    "below the line is faster; the band is 10% either way",
    agreementChart({
      height: 320,
      series,
      x: { label: "before", format: seconds },
      y: { label: "now", format: seconds },
    }),
  );
}

// Runs with different kernels are judged by those that they share.
function verdictOf(run, baseline, paired) {
  if (run.digest === baseline.digest) return `Every counter is the same as in ${baseline.path}.`;
  if (!paired.length) return `No kernel is also in ${baseline.path}.`;
  const isWhole = [run, baseline].every(({ kernels }) => kernels.length === paired.length);
  const timeOf = (kernels) => sum(kernels.map((kernel) => kernel.get("seconds")));
  const factor = isWhole
    ? speedup(run.whole)
    : ratio(timeOf(paired.map(({ before }) => before)), timeOf(paired));
  const change =
    factor >= 1 || !factor ? `${times(factor)} as fast` : `${times(1 / factor)} as slow`;
  const subject = isWhole ? "This run is" : "The kernels that both runs have are";
  return `${subject} ${change} as in ${baseline.path}.`;
}

function changesCard(run, baseline) {
  const paired = run.kernels.filter((kernel) => kernel.before);
  const unpaired = [
    [run, "this run"],
    [baseline, "the baseline"],
  ].map(
    ([{ kernels }, name]) =>
      kernels.length > paired.length &&
      notice(
        `Only in ${name}: ${counted(kernels.length - paired.length, "kernel")}, ` +
          "which its totals include.",
      ),
  );
  const text =
    `${verdictOf(run, baseline, paired)} ` + "Below, ticks and grey marks are that run's values.";
  return card(
    { id: "changes", title: "What changed", text, wide: true },
    unpaired,
    multiples(480, [
      html("div.column", changedSettings(run, baseline), changedCounters(run, baseline)),
      paired.length > 0 && changedKernels(paired),
    ]),
  );
}
