// One benchmark over commits. Plotly reads some HTML in its labels, so it gets no user's text.
"use strict";

const COLOURS = ["#2f81f7", "#db6d28", "#a371f7", "#1b9e9e", "#db61a2"];
const MARKS = { open: "triangle-up", accepted: "square", fixed: "diamond" };
const MOST_DOTS = 300;

const colourOf = (runner, runners) => COLOURS[[...new Set(runners)].indexOf(runner) % COLOURS.length];

function lines(groups, runners, scale) {
  return [...groups].flatMap(([segment, runs]) => {
    const color = colourOf(runners[segment], runners);
    const shared = { x: runs.map((run) => run.commit), hoverinfo: "none", showlegend: false };
    const mode = runs.length > MOST_DOTS ? "lines" : "lines+markers";
    const line = { ...shared, mode, line: { color, width: 1.5 }, marker: { size: 5 } };
    const edge = { ...shared, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
    const absolute = { ...line, y: runs.map((run) => run.value / scale), yaxis: "y2" };
    if (runs.every((run) => Number.isNaN(run.level))) return [absolute];
    return [
      { ...edge, y: runs.map((run) => run.least) },
      { ...edge, y: runs.map((run) => run.most), fill: "tonexty", fillcolor: `${color}33` },
      { ...line, y: runs.map((run) => run.level) },
      absolute,
    ];
  });
}

function marks(alerts, groups, colour) {
  const place = (commit) => placeOf(commit.hash);
  const at = (name, symbol, color, x) => ({
    name, x, y: x.map(() => 0), yaxis: "y3", mode: "markers", hoverinfo: "none",
    marker: { symbol, color, size: 11 },
  });
  const slowdowns = (isAccepted) =>
    alerts.filter((a) => (a.state === "accepted") === isAccepted).map((a) => place(a.first_slow));
  const fixes = alerts.filter((a) => a.state === "fixed").map((a) => place(a.updated_at));
  const starts = [...groups.values()].slice(1).map((runs) => runs[0].commit);
  return [
    at("Confirmed", MARKS.open, colour("open"), slowdowns(false)),
    at("Accepted", MARKS.accepted, colour("accepted"), slowdowns(true)),
    at("Fixed", MARKS.fixed, colour("fixed"), fixes),
    at("New runner or definition", "x", colour("quiet"), starts),
  ].filter((trace) => trace.x.length);
}

function draw(chart, benchmark, metric, runs, alerts) {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const { unit, title } = laggard.index.metrics[metric];
  const [scale, unitName] = scaleOf(runs.at(-1).value, unit);
  const groups = Map.groupBy(runs, (run) => run.segment);
  const events = marks(alerts, groups, colour);
  const isPaired = runs.some((run) => !Number.isNaN(run.level));
  const axis = { gridcolor: `${colour("line")}80`, zerolinecolor: colour("line"), fixedrange: true };
  const layout = {
    paper_bgcolor: colour("back"), plot_bgcolor: colour("back"), font: { color: colour("quiet") },
    margin: { l: 60, r: 10, t: 30, b: 45 }, hovermode: "x", showlegend: true,
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger has to scroll
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    xaxis: { anchor: "y2", showgrid: false, zeroline: false, showspikes: true, spikemode: "across",
      spikethickness: 1, spikecolor: colour("quiet") },
    yaxis: { ...axis, domain: [0.42, 0.94], visible: isPaired, tickformat: "+.1~%",
      title: { text: isRate(metric) ? "Change, from pairs" : "Worse by, from pairs" } },
    yaxis2: { ...axis, domain: [0, isPaired ? 0.36 : 0.94], title: { text: `${title}, ${unitName}` } },
    yaxis3: { domain: [0.95, 1], visible: false, fixedrange: true },
    shapes: events.flatMap((trace) => trace.x.map((x) => ({
      type: "line", x0: x, x1: x, y0: 0, y1: 0.95, yref: "paper", layer: "below", opacity: 0.6,
      line: { color: trace.marker.color, width: 1, dash: "dot" },
    }))),
  };
  const traces = [...lines(groups, benchmark.runners, scale), ...events];
  return Plotly.newPlot(chart, traces, layout, { displayModeBar: false, responsive: true, doubleClick: false });
}

// Shows the commits from `first` to `last`, with each axis fitted to them.
function zoom(chart, first, last) {
  const count = Math.max(1, Math.min(last - first, Math.floor(chart.clientWidth / 130)));
  const places = Array.from({ length: count + 1 }, (_, i) => Math.round(first + (i * (last - first)) / count));
  const label = (commit) => `${commit.hash.slice(0, 7).replace(/\W/g, "")}<br>${day(commit)}`;
  const padding = Math.max(0.3, (last - first) / 25);
  const update = {
    "xaxis.range": [first - padding, last + padding],
    "xaxis.tickvals": places,
    "xaxis.ticktext": places.map((place) => label(laggard.commits[place])),
  };
  for (const [name, id] of [["yaxis", undefined], ["yaxis2", "y2"]]) {
    const values = chart.data.filter((trace) => trace.yaxis === id).flatMap((trace) =>
      trace.y.filter((y, i) => !Number.isNaN(y) && trace.x[i] >= first && trace.x[i] <= last));
    if (!values.length) continue;
    const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
    const margin = Math.max((high - low) / 12, id ? high / 100 : 0.01);
    update[`${name}.range`] = [low - margin, high + margin];
  }
  return Plotly.relayout(chart, update);
}
