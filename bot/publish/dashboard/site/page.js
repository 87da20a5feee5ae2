// Which page the address asks for.
"use strict";

async function show() {
  const { benchmark, config } = view();
  const number = laggard.index.benchmarks.findIndex((b) => b.name === benchmark && (!config || b.config === config));
  byId("overview").hidden = number >= 0;
  byId("detail").hidden = number < 0;
  document.title = number < 0 ? "Laggard" : `${benchmark} · Laggard`;
  if (byId("chart")?.data) Plotly.purge(byId("chart"));
  await (number < 0 ? showOverview() : showDetail(number));
}

addEventListener("hashchange", ({ oldURL }) => {
  const wasOverview = !byId("overview").hidden;
  if (wasOverview) Object.assign(overview, { address: new URL(oldURL).hash || "#", scroll: scrollY });
  show();
  document.querySelector("main > :not([hidden]) h1").focus({ preventScroll: true });
  scrollTo(0, byId("overview").hidden || wasOverview ? 0 : overview.scroll);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
byId("about").append(element(
  "span", {}, repositoryLink("", laggard.index.address.split("/").slice(3).join("/")),
  " as of ", commitLinks(laggard.index.newest), ` · ${day(laggard.index.newest)}`,
));
history.scrollRestoration = "manual";
show();
