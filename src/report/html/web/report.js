// The report's outline. The address after `#` names the scope, so that a view can be linked to.
"use strict";

const JUMPS = ["Memory", "Compute", "Stalls", "Latency", "Timeline", "Balance", "Config"];

function runHeader(run) {
  const { gpu, host } = run;
  const ending = [
    !run.isComplete && "This run is incomplete: it holds only the kernels that had finished.",
    run.stopReason && `It was stopped by: ${run.stopReason}.`,
  ]
    .filter(Boolean)
    .join(" ");
  return pageHeader(
    "report",
    [shortPath(run.trace), html("span", " on "), shortPath(gpu.name)],
    facts([
      [
        whole(run.kernels.length),
        run.isPart
          ? `of ${whole(run.kernelsInFile)} kernels`
          : run.kernels.length === 1
            ? "kernel"
            : "kernels",
      ],
      [whole(gpu.sms), `SMs at ${prefixed(gpu.clock, "Hz")}`],
      [binarySize(gpu.capacities[TERMS.actualCapacity]), "of L2"],
      [byteRate(gpu.peaks.at(-1)), "of DRAM bandwidth"],
      [seconds(host.seconds), `to simulate, on ${counted(host.ranks.length, "rank")}`],
    ]),
    ending && notice(ending),
  );
}

function scopeBar(scope) {
  const jump = (label) =>
    html(
      "button.jump",
      { onclick: () => document.getElementById(label.toLowerCase()).scrollIntoView() },
      label,
    );
  return [
    html(
      "h2",
      { title: scope.name },
      clip(scope.title, 44),
      html(
        "span",
        scope.kernels.length > 1 && `${whole(scope.kernels.length)} launches, `,
        "limited by ",
        html("b", scope.phrase("limiter")),
      ),
    ),
    scope !== scope.run.home &&
      html("button", { onclick: () => choose(scope.run.home) }, html("b", "← Whole run")),
    JUMPS.map(jump),
  ];
}

function scopeCards(scope) {
  const name = scope.run.functionNames[scope.functionPlace];
  const isAbridged = name && (name !== shortName(name) || name.length > 36);
  return [
    name &&
      html(
        "div.wide",
        isAbridged && html("p.signature.mono", name),
        scope.kernels.length === 1 && launchFacts(scope.kernels[0]),
      ),
    headlineTiles(scope),
    ...[
      memoryCard,
      resourceCard,
      rooflineCard,
      stallCard,
      stallingCard,
      latencyCard,
      curveCard,
      conflictCard,
      timelineCard,
      balanceCard,
      counterCard,
    ].map((make) => make(scope)),
  ];
}

function drawPage(root) {
  const run = loadRun("run"),
    baseline = loadRun("baseline");
  addDetails(run, pageData("details"));
  if (baseline) linkBaseline(run, baseline);

  const [list, markChosen] = run.kernels.length > 1 ? kernelList(run) : [];
  const bar = html("nav"),
    cards = html("div.cards");
  refill(
    root,
    runHeader(run),
    html("div.cards", baseline && changesCard(run, baseline), list),
    bar,
    cards,
    html("div.cards", hostCard(run), configCard(run)),
  );

  const showScope = () => {
    const scope = run.scopes.find((one) => `#${one.address}` === location.hash) ?? run.home;
    // The page must not shrink, and so scroll, while its charts wait to be drawn.
    cards.style.minHeight = `${cards.offsetHeight}px`;
    tooltip.hidden = true;
    markChosen?.(scope);
    refill(bar, scopeBar(scope));
    refill(cards, scopeCards(scope));
    drawCharts();
    cards.style.minHeight = "";
  };
  addEventListener("hashchange", showScope);
  showScope();
}
