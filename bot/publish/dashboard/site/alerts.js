// What got slower, when, and whether it is fixed.
"use strict";

const STATES = { open: "▲ Open", accepted: "■ Accepted", fixed: "✓ Fixed", removed: "Removed", failed: "✕ Failed" };
const SHOWN_ALERTS = 6;

function stateBadge(state) {
  return element("span", { className: `state ${state}` }, STATES[state]);
}

// A removed benchmark can never be seen to be fixed, so its alerts are not left open.
function alertsOf(benchmarks, { metric, runner } = {}) {
  const stateOf = (alert, { absence }) => (absence === "removed" && alert.state === "open" ? absence : alert.state);
  const all = benchmarks
    .flatMap((benchmark) => benchmark.alerts.map((a) => ({ ...a, benchmark, state: stateOf(a, benchmark) })))
    .filter((a) => (!metric || a.metric === metric) && (!runner || a.runners.includes(runner)));
  const isOpen = (alert) => Number(alert.state === "open");
  return all.sort((a, b) => isOpen(b) - isOpen(a) || b.last_slow.time - a.last_slow.time);
}

function alertItem(alert, isUnfolded) {
  const { title } = laggard.index.metrics[alert.metric];
  const worse = alert.metric === "latency" ? "slower" : `${isRate(alert.metric) ? "lower" : "worse"} in ${title}`;
  const size = `${percent(ofValue(alert.change, alert.metric))} ${worse}`;
  const range = [" from ", commitLinks(alert.first_slow), " to ", commitLinks(alert.last_slow)];
  const when = {
    step: [" at ", commitLinks(alert.first_slow)],
    gradual: [" gradually,", range],
    range: [" somewhere", range],
  }[alert.shape];
  const name = benchmarkLink(alert.benchmark, { metric: alert.metric, at: shortened(alert.first_slow) });
  const subject = alert.shape === "step" && alert.first_slow.subject;
  const context = [day(alert.last_slow), subject].filter(Boolean).join(" · ");
  const fix = alert.state === "fixed" && ["Fixed by ", commitLinks(alert.updated_at), "."];
  const story = element(
    "div", {},
    element("p", {}, name, " became ", element("strong", {}, size), when, ". ", fix),
    element("p", { className: "quiet" }, context),
    causeOf(alert, isUnfolded),
  );
  return element("div", { className: "alert" }, stateBadge(alert.state), story);
}

function causeOf(alert, isUnfolded) {
  const words = alert.cause.split("`").map((text, i) => (i % 2 ? element("code", {}, text) : text));
  if (!alert.operators.length) return element("p", { className: "quiet" }, words);
  const rows = alert.operators.map(([name, type, change]) => [name, type, quantity(change, "s")]);
  const operators = table([["Node"], ["Operator"], ["Time added", "number"]], rows);
  const summary = element("summary", {}, alert.cause ? words : "Operators");
  return element("details", { open: isUnfolded }, summary, operators);
}

function alertList(alerts, isUnfolded) {
  const items = (some) => some.map((alert) => alertItem(alert, isUnfolded));
  const rest = alerts.slice(SHOWN_ALERTS);
  const more = element("details", {}, element("summary", {}, `${rest.length} more`));
  more.addEventListener("toggle", () => more.append(...items(rest)), { once: true });
  return [...items(alerts.slice(0, SHOWN_ALERTS)), ...(rest.length ? [more] : [])];
}

function headline(alerts) {
  const open = alerts.filter((alert) => alert.state === "open").length;
  if (open) return `${counted(open, "slowdown")} ${open === 1 ? "is" : "are"} not fixed`;
  return alerts.length ? "No slowdown is open" : "No slowdown has been confirmed";
}
