// The page of one benchmark.
"use strict";

const ABSENCES = {
  failed: "Its last run failed. That job's log says why.",
  removed: "It has been removed, and is no longer measured.",
};

function legend(runners) {
  const entry = (runner) => {
    const dot = element("span", {}, "● ");
    dot.style.color = colourOf(runner, runners);
    return element("span", {}, dot, runner);
  };
  return element("p", { id: "legend", className: "quiet" }, runners.length > 1 && runners.map(entry));
}

function readout(benchmark, metric, runs, place) {
  const commit = laggard.commits[place];
  const lines = runs.filter((run) => run.commit === place).map((run) => {
    const control = laggard.commits[run.control];
    const moved = ofValue(run.change, metric);
    const size = isRate(metric) ? `${percent(moved)} ${moved < 0 ? "lower" : "higher"}` : signed(moved);
    const ends = [run.low, run.high].map((end) => ofValue(end, metric)).sort((a, b) => a - b);
    const paired = control && run.change > -1 && [
      `, ${size} (${ends.map(signed).join(" to ")}) against the control `,
      commitLinks(control),
    ];
    const value = element("strong", {}, quantity(run.value, laggard.index.metrics[metric].unit));
    const runner = benchmark.runners[run.segment];
    return element("p", {}, value, paired, element("span", { className: "quiet" }, ` · ${runner}`));
  });
  return [element("p", {}, commitLinks(commit), ` · ${day(commit)} · ${commit.subject}`), ...lines];
}

function choice(title, name, options) {
  const select = fill(element("select", { name }), options, view()[name]);
  select.addEventListener("change", async () => {
    amendView({ [name]: select.value });
    await show();
    byId("detail").querySelector(`[name=${name}]`).focus();
  });
  return element("label", {}, title, select);
}

async function showDetail(number) {
  const benchmark = laggard.index.benchmarks[number];
  const metrics = Object.entries(laggard.index.metrics).filter(([name]) => name in recentOf(benchmark));
  const runners = [...new Set(benchmark.runners)];
  const controls = element(
    "div", { className: "controls" },
    choice("Metric", "metric", metrics.map(([name, { title }]) => [name, title])),
    choice("Runner", "runner", [["", "All"], ...runners.map((runner) => [runner, runner])]),
  );
  const [metric, runner] = [...controls.querySelectorAll("select")].map((select) => select.value);
  const chart = element("div", {
    id: "chart", tabIndex: 0, role: "application",
    ariaLabel: "Chart over commits. Left and right choose a commit, plus and minus zoom.",
  });
  const status = element("div", { id: "readout", role: "status" }, "Loading…");
  const alerts = alertsOf([benchmark], { runner });
  byId("detail").replaceChildren(
    element("a", { href: overview.address }, "← All benchmarks"),
    element("h1", { tabIndex: -1 }, benchmark.name),
    element("p", { className: benchmark.absence ?? "" }, ABSENCES[benchmark.absence]),
    controls, legend(runner ? [] : runners), chart, status,
    element("h2", {}, headline(alerts)), ...alertList(alerts, true),
  );
  await Promise.all([number, "commits", "plotly"].map(load));
  if (!chart.isConnected) return;
  const runs = metric ? runsOf(number, metric, runner) : [];
  if (!runs.length) {
    chart.remove();
    status.replaceChildren("This was never measured.");
    return;
  }
  await draw(chart, benchmark, metric, runs, alertsOf([benchmark], { metric, runner }));
  const showCommit = (place) => status.replaceChildren(...readout(benchmark, metric, runs, place));
  const actions = Object.entries(steering(chart, runs, showCommit));
  controls.append(...actions.map(([text, onclick]) => element("button", { onclick }, text)));
}
