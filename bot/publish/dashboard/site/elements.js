// The small parts of the page. Names and subjects only ever become text nodes.
"use strict";

const laggard = {};
const SCALES = {
  s: [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]],
  B: [[1e9, "GB"], [1e6, "MB"], [1e3, "kB"], [1, "B"]],
  "B/s": [[1e9, "GB/s"], [1e6, "MB/s"], [1e3, "kB/s"], [1, "B/s"]],
  "1/s": [[1, "/s"]],
};
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

function table(columns, rows) {
  const row = (tag, cells) =>
    element("tr", {}, cells.map((cell, i) => element(tag, { className: columns[i][1] ?? "" }, cell)));
  const head = element("thead", {}, row("th", columns.map(([title]) => title)));
  return element("table", {}, head, element("tbody", {}, rows.map((cells) => row("td", cells))));
}

function scaleOf(value, unit) {
  const scales = SCALES[unit] ?? [[1, unit]];
  return scales.find(([size]) => Math.abs(value) >= size) ?? scales.at(-1);
}

function quantity(value, unit) {
  const [size, name] = scaleOf(value, unit);
  return `${(value / size).toLocaleString("en", { maximumSignificantDigits: 3 })} ${name}`;
}

const percent = (fraction) => `${Math.abs(fraction * 100).toFixed(Math.abs(fraction) < 0.0995 ? 1 : 0)}%`;
const signed = (fraction) => (fraction < 0 ? "−" : "+") + percent(fraction);
const isRate = (metric) => laggard.index.metrics[metric].higher_is_better;
// A stored change is positive for worse. A rate that is 150% worse has fallen by 60%.
const ofValue = (change, metric) => (isRate(metric) ? 1 / (1 + change) - 1 : change);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const shortened = (commit) => commit.hash.slice(0, 12);
const day = (commit) => (commit.time ? new Date(commit.time * 1000).toISOString().slice(0, 10) : "");

function repositoryLink(path, text) {
  const { address } = laggard.index;
  return address ? element("a", { href: `${address}/${path}` }, text) : text;
}

function commitLinks(commit) {
  const hash = element("code", {}, commit.hash.slice(0, 7));
  const pull = commit.pull && [" in ", repositoryLink(`pull/${commit.pull}`, `#${commit.pull}`)];
  return [repositoryLink(`commit/${encodeURIComponent(commit.hash)}`, hash), pull];
}

// The address holds the whole view, so that any view can be shared.
const view = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(parts) {
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

const amendView = (parts) => history.replaceState(null, "", addressOf({ ...view(), ...parts }));

function benchmarkLink(benchmark, parts) {
  const href = addressOf({ benchmark: benchmark.name, config: benchmark.config, ...parts });
  return element("a", { href }, benchmark.name);
}

// By metric, the newest results of one runner, or of any.
const recentOf = (benchmark, runner) => new Map(benchmark.recent).get(runner ?? "") ?? {};

function fill(select, options, chosen) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  select.selectedIndex = Math.max(0, options.findIndex(([value]) => value === chosen));
  return select;
}
