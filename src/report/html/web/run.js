// A run as the report sees it. Each scope is something to show: the whole run, a stream, the
// launches of one function, or one kernel.
"use strict";

const TERMS = pageData("terms");

class Scope {
  constructor(run, kind, place, row, kernels) {
    Object.assign(this, { run, kind, place, row, kernels: kernels ?? [this] });
  }

  // A figure by its key in figures.c, or a counter by its own.
  get(key) {
    const column = this.run.columns.get(key);
    if (column === undefined) throw new Error(`no figure named ${key}`);
    return this.row[column];
  }

  phrase(key) {
    return this.run.phrases[this.get(key)];
  }

  get address() {
    return `${this.kind}-${this.kind === "kernel" ? this.get("id") : this.place}`;
  }

  // The place of its function, if it has just one.
  get functionPlace() {
    if (this.kind === "function") return this.place;
    return this.kernels.length === 1 ? this.kernels[0].get("function") : undefined;
  }

  get name() {
    if (this.kind === "whole") return this.run.isPart ? "Selected kernels" : "Whole run";
    if (this.kind === "stream") return `Stream ${this.run.streamNames[this.place]}`;
    return this.run.functionNames[this.functionPlace];
  }

  get title() {
    return this.kind === "kernel"
      ? `#${this.get("id")} ${shortName(this.name)}`
      : shortName(this.name);
  }

  // The key of the resource that limits it, if one does.
  get bottleneck() {
    const key = this.phrase("limiter_key");
    const places = { bank_conflicts: "shared", hot_channel: "dram", hot_slice: "l2" };
    return places[key] ?? key.replace(/_queue$/, "");
  }

  get color() {
    return nthColor(this.functionPlace);
  }

  // Undefined unless it is among the longest. See details.c.
  get details() {
    const { details } = this.run;
    const single = this.kernels.length === 1 ? details.kernels[this.kernels[0].place] : undefined;
    if (this.kind === "function") return details.functions[this.place] ?? single;
    return (
      single ??
      (this.kernels.length === this.run.kernels.length ? this.run.wholeDetails : undefined)
    );
  }
}

function loadRun(id) {
  const run = pageData(id);
  if (!run) return null;
  const figures = pageData(`${id}-figures`);
  run.phrases = [];
  for (const [phrase, number] of Object.entries(pageData(`${id}-figures-phrases`)))
    run.phrases[number] = phrase;
  run.columns = new Map(figures.keys.map((key, column) => [key, column]));
  run.kernels = figures.kernels.map((row, place) => new Scope(run, "kernel", place, row));
  run.isPart = run.kernels.length < run.kernelsInFile;
  run.whole = new Scope(run, "whole", 0, figures.whole, run.kernels);
  for (const kind of ["function", "stream"]) {
    const members = groupBy(run.kernels, (kernel) => kernel.get(kind));
    run[`${kind}s`] = figures[`${kind}s`].map(
      (row, place) =>
        new Scope(run, kind, place, row ?? members.get(place)[0].row, members.get(place)),
    );
  }
  run.home = run.kernels.length === 1 ? run.kernels[0] : run.whole;
  run.scopes = [run.whole, ...run.streams, ...run.functions, ...run.kernels];
  return run;
}

const stalledCycles = (scope) =>
  sum(
    TERMS.instructionCounters
      .filter(({ key }) => key.startsWith("stall."))
      .map(({ key }) => scope.get(key)),
  );
const conflictPasses = (scope) =>
  scope.get("shared.bank_conflicts") + scope.get("l1.bank_conflicts");

// The whole run's top instructions are the top of those of its functions.
function addDetails(run, details) {
  const merged = (list, totalOf, most) =>
    Object.entries(details.functions)
      .flatMap(([place, own]) =>
        own[list].map((one) => {
          const owner = run.functions[place];
          return { ...one, owner, share: one.share * ratio(totalOf(owner), totalOf(run.whole)) };
        }),
      )
      .sort((a, b) => b.share - a.share)
      .slice(0, most);
  run.details = details;
  run.wholeDetails = {
    ...details.whole,
    stalling: merged("stalling", stalledCycles, 10),
    conflicting: merged("conflicting", conflictPasses, 6),
  };
}

// A sentence for details that do not cover all of a scope's kernels, or "".
function coverage(scope, what) {
  const covered = scope.details?.kernels,
    all = scope.kernels.length;
  return covered < all ? ` ${what} the longest ${whole(covered)} of ${whole(all)} kernels.` : "";
}

// Gives each scope its counterpart as `before`. Launches of one function pair up in order.
function linkBaseline(run, baseline) {
  run.whole.before = baseline.whole;
  for (const kind of ["functions", "streams"]) {
    const earlier = new Map(baseline[kind].map((scope) => [scope.name, scope]));
    for (const scope of run[kind]) scope.before = earlier.get(scope.name);
  }
  for (const scope of run.functions)
    scope.kernels.forEach((kernel, i) => (kernel.before = scope.before?.kernels[i]));
}

function choose(scope) {
  location.hash = scope.address;
}

const lacksDetails = () =>
  empty(
    "The page holds this for the whole run and the longest functions " +
      "and kernels. For others, select them with warploom report --kernel.",
  );

const scopeTip = (scope, ...lines) => [
  scope.title,
  ["Time", seconds(scope.get("seconds"))],
  ...lines,
  ["Limited by", scope.phrase("limiter")],
];
