// Zooming a chart and choosing a commit, by the mouse, the buttons and the keys alike.
"use strict";

function steering(chart, runs, showCommit) {
  const places = [...new Set(runs.map((run) => run.commit))];
  const [oldest, newest] = [places[0], places.at(-1)];
  const name = (place, usual) => (place === usual ? "" : shortened(laggard.commits[place]));
  const nearest = (place) => places.reduce((a, b) => (Math.abs(b - place) < Math.abs(a - place) ? b : a));
  let [first, last, cursor] = [placeOf(view().from, oldest), placeOf(view().to, newest), newest];
  const frame = (from, to) => {
    const width = Math.min(Math.max(Math.round(to - from), 2), newest - oldest);
    first = Math.max(oldest, Math.min(Math.round(from), newest - width));
    last = first + width;
    amendView({ from: name(first, oldest), to: name(last, newest) });
    if (cursor < first || cursor > last) point(last);
    return zoom(chart, first, last);
  };
  const point = (place) => {
    cursor = nearest(place);
    amendView({ at: name(cursor, newest) });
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
  // Hovering only previews, so that the way down to a commit's links does not choose another.
  chart.on("plotly_hover", ({ points }) => showCommit(nearest(points[0].x)));
  chart.addEventListener("mouseleave", () => showCommit(cursor));
  chart.on("plotly_click", ({ points }) => point(points[0].x));
  chart.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change) frame(change["xaxis.range[0]"], change["xaxis.range[1]"]);
  });
  point(placeOf(view().at, newest));
  frame(first, last);
  return {
    "Zoom in": keys["+"], "Zoom out": keys["-"], Older: () => pan(-0.5), Newer: () => pan(0.5),
    All: () => frame(oldest, newest),
  };
}
