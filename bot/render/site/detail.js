// The page of one benchmark.
"use strict";

function readout(benchmark, metric, runs, place) {
  const commit = laggard.commits[place];
  const lines = runs.filter((run) => run.commit === place).map((run) => {
    const control = laggard.commits[run.control];
    const paired = control && run.change > -1 && [
      `, ${signed(run.change)} (${signed(run.low)} to ${signed(run.high)}) against the control `,
      commitLinks(control),
    ];
    const value = element("strong", {}, quantity(run.value, laggard.index.metrics[metric].unit));
    const { runner } = benchmark.segments[run.segment];
    return element("p", {}, value, paired, element("span", { className: "quiet" }, ` · ${runner}`));
  });
  return [element("p", {}, commitLinks(commit), ` · ${day(commit)} · ${commit.subject}`), ...lines];
}

// Zooming and moving, for the mouse, the buttons and the keys alike.
function steering(chart, runs, showCommit) {
  const places = [...new Set(runs.map((run) => run.commit))];
  const [oldest, newest] = [places[0], places.at(-1)];
  const find = (hash, otherwise) => {
    const place = hash ? laggard.commits.findIndex((commit) => commit.hash.startsWith(hash)) : -1;
    return place < 0 ? otherwise : place;
  };
  let [first, last, cursor] = [find(view().from, oldest), find(view().to, newest), newest];
  const frame = (from, to) => {
    const width = Math.min(Math.max(Math.round(to - from), 2), newest - oldest);
    first = Math.max(oldest, Math.min(Math.round(from), newest - width));
    last = first + width;
    const name = (place, end) => (place === end ? "" : laggard.commits[place].hash.slice(0, 12));
    amendView({ from: name(first, oldest), to: name(last, newest) });
    if (cursor < first || cursor > last) point(last);
    return zoom(chart, first, last);
  };
  const point = (place) => {
    cursor = places.reduce((a, b) => (Math.abs(b - place) < Math.abs(a - place) ? b : a));
    showCommit(cursor);
  };
  const scale = (by) => frame(cursor - (cursor - first) * by, cursor + (last - cursor) * by + (by > 1));
  const step = (by) => {
    point(places[places.indexOf(cursor) + by] ?? cursor);
    const shift = Math.min(cursor - first, 0) + Math.max(cursor - last, 0);
    if (shift) frame(first + shift, last + shift);
    Plotly.Fx.hover(chart, { xval: cursor }, "xy2");
  };
  const pan = (by) => frame(first + (last - first) * by, last + (last - first) * by);
  const keys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), "+": () => scale(0.5), "-": () => scale(2) };
  chart.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  for (const name of ["plotly_hover", "plotly_click"]) chart.on(name, ({ points }) => point(points[0].x));
  chart.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change) frame(change["xaxis.range[0]"], change["xaxis.range[1]"]);
  });
  point(newest);
  frame(first, last);
  return {
    "Zoom in": keys["+"], "Zoom out": keys["-"], Older: () => pan(-0.5), Newer: () => pan(0.5),
    All: () => frame(oldest, newest),
  };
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
  const metrics = Object.entries(laggard.index.metrics).filter(([name]) => name in benchmark.recent);
  const runners = [...new Set(benchmark.segments.map((segment) => segment.runner))];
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
  const alerts = alertsOf([benchmark]);
  byId("detail").replaceChildren(
    element("a", { href: "#" }, "← All benchmarks"),
    element("h1", { tabIndex: -1 }, benchmark.name),
    controls, chart, status,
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
  await draw(chart, benchmark, metric, runs);
  const showCommit = (place) => status.replaceChildren(...readout(benchmark, metric, runs, place));
  const actions = Object.entries(steering(chart, runs, showCommit));
  controls.append(...actions.map(([text, onclick]) => element("button", { onclick }, text)));
}
