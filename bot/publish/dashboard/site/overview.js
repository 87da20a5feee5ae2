// The first screen, and the list of benchmarks below it.
"use strict";

const SHOWN_BENCHMARKS = 300;
const filters = byId("filters");
// Where it was left, for the way back.
const overview = { address: "#", scroll: 0 };

function sparkline(course) {
  const svg = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  // At least a tenth high, or noise would look like news.
  const [low, high] = [Math.min(-0.05, ...course), Math.max(0.05, ...course)];
  const points = course.map((y, i) => `${i / Math.max(course.length - 1, 1)},${(high - y) / (high - low)}`);
  const chart = svg("svg", { class: "spark", viewBox: "0 -0.1 1 1.2", preserveAspectRatio: "none", "aria-hidden": true });
  chart.append(svg("polyline", { points: points.join(" ") }));
  return chart;
}

function benchmarkRow(benchmark, { metric, runner }, hasConfigs) {
  const recents = recentOf(benchmark, runner);
  const shown = metric || Object.keys(laggard.index.metrics).find((name) => Object.hasOwn(recents, name));
  const recent = recents[shown];
  const latest = recent && quantity(recent.value, laggard.index.metrics[shown].unit);
  const state = alertsOf([benchmark], { metric, runner })[0]?.state;
  return [
    [benchmarkLink(benchmark, { metric, runner }), hasConfigs && ` in ${benchmark.config}`],
    benchmark.provider,
    benchmark.absence ? stateBadge(benchmark.absence) : latest,
    recent && sparkline(recent.course),
    state && stateBadge(state),
  ];
}

function showBenchmarks() {
  const { benchmarks } = laggard.index;
  const chosen = Object.fromEntries(new FormData(filters));
  const words = chosen.q.toLowerCase().split(/\s+/);
  const found = benchmarks.filter((each) =>
    words.every((word) => `${each.name} ${each.config}`.toLowerCase().includes(word))
    && (!chosen.provider || each.provider === chosen.provider)
    && (!chosen.runner || each.runners.includes(chosen.runner))
    && (!chosen.metric || chosen.metric in recentOf(each, chosen.runner)));
  const hasConfigs = benchmarks.some((each) => each.config !== benchmarks[0].config);
  const rows = found.slice(0, SHOWN_BENCHMARKS).map((each) => benchmarkRow(each, chosen, hasConfigs));
  const columns = [["Benchmark"], ["Provider", "optional"], ["Latest", "number"], ["Recent commits", "optional"], ["Slowdown"]];
  const cut = found.length > rows.length ? `. Search to see more than the first ${rows.length}.` : "";
  byId("count").textContent = `${found.length} of ${counted(benchmarks.length, "benchmark")}${cut}`;
  byId("benchmarks").replaceChildren(table(columns, rows));
}

function showOverview() {
  const { benchmarks, metrics, notes } = laggard.index;
  const [alerts, wanted, { elements }] = [alertsOf(benchmarks), view(), filters];
  const all = (values) => [["", "All"], ...[...new Set(values)].filter(Boolean).map((v) => [v, v])];
  const failing = benchmarks.filter((each) => each.absence === "failed");
  const failures = failing.length ? `, and ${counted(failing.length, "benchmark")} failed` : "";
  byId("headline").textContent = headline(alerts) + failures;
  byId("lost").textContent = wanted.benchmark ? `There is no benchmark ${wanted.benchmark} here.` : "";
  byId("alerts").replaceChildren(...alertList(alerts, false));
  byId("notes").replaceChildren(...notes.map((note) => element("p", {}, note)));
  elements.q.value = wanted.q ?? "";
  fill(elements.runner, all(benchmarks.flatMap((each) => each.runners)), wanted.runner);
  fill(elements.provider, all(benchmarks.map((each) => each.provider)), wanted.provider);
  const titles = Object.entries(metrics).map(([name, { title }]) => [name, title]);
  fill(elements.metric, [["", "Main"], ...titles], wanted.metric);
  showBenchmarks();
}

filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  amendView(Object.fromEntries(new FormData(filters)));
  showBenchmarks();
});
