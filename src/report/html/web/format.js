// Numbers and names as people read them.
"use strict";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const ROUNDED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

const whole = (value) => WHOLE.format(value);
const rounded = (value) => (Math.abs(value) >= 1000 ? WHOLE : ROUNDED).format(value);
const hundredths = (value) =>
  value >= 1 || value === 0 ? rounded(value) : value < 0.005 ? "<0.01" : value.toFixed(2);
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// 1.23 GB/s, 45.6 µs, 7.8M. Only seconds take prefixes below one.
function prefixed(value, unit = "") {
  const magnitude = Math.abs(Number(value.toPrecision(3)));
  const step = magnitude ? Math.floor(Math.log10(magnitude) / 3 + 1e-9) : 0;
  const power = Math.min(Math.max(step, unit === "s" ? -3 : 0), 6);
  const prefix = ["n", "µ", "m", "", "k", "M", "G", "T", "P", "E"][power + 3];
  return `${ROUNDED.format(value / 1000 ** power)}${unit ? " " : ""}${prefix}${unit}`;
}

function binarySize(bytes) {
  const power = bytes ? Math.min(Math.floor(Math.log2(bytes) / 10), 4) : 0;
  return `${rounded(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${share === 0 || share >= 0.9995 ? whole(100 * share) : (100 * share).toFixed(1)}%`;
}

const percentTick = (share) => `${rounded(100 * share)}%`;
const signed = (value, format) =>
  `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
const signedPercent = (share) => signed(share, percent).replace(/^(.)</, "<$1");
const times = (factor) => `${factor >= 10 ? rounded(factor) : factor.toFixed(2)}×`;
const compact = (value) => prefixed(value);
const seconds = (value) => prefixed(value, "s");
const byteRate = (value) => prefixed(value, "B/s");

// A path without the folders above the part that tells it from others.
const shortPath = (path) =>
  path.replace(/^.*?([^/]+)(\/traces)?(\/kernelslist[^/]*|\/gpgpusim\.config)?\/*$/s, "$1");

// Without the return type and namespaces, which push the telling part out of sight.
const shortName = (name) =>
  name.replace(/^(void |std::enable_if<[^ ]+ void>::type )?((\w+|\(anonymous namespace\))::)*/, "");
const bareName = (name) => shortName(name).replace(/(.)[<(].*/, "$1");
