// The runs of one benchmark, loaded when its page opens.
"use strict";

const loading = {};

function load(name) {
  return (loading[name] ??= new Promise((onload, onerror) => {
    document.head.append(element("script", { src: `laggard-data/${name}.js`, onload, onerror }));
  }));
}

function unpack(columns) {
  const floats = (text) => new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  return Object.fromEntries(Object.entries(columns).map(([name, text]) => [name, floats(text)]));
}

// Each run that measured the metric. `level` is its change since the segment began.
function runsOf(number, metric, runner) {
  const { runners } = laggard.index.benchmarks[number];
  const columns = { ...unpack(laggard[number].places), ...unpack(laggard[number].metrics[metric]) };
  const runs = Array.from(columns.commit, (_, row) => {
    const run = Object.fromEntries(Object.entries(columns).map(([name, all]) => [name, all[row]]));
    const since = (change) => ofValue(Math.exp(run.control_level) * (1 + (change || 0)) - 1, metric);
    return { ...run, level: since(run.change), least: since(run.low), most: since(run.high) };
  });
  const isWanted = (own) => own && (!runner || own === runner);
  return runs.filter((run) => run.value >= 0 && isWanted(runners[run.segment]));
}

// `hash` may be a commit's start.
function placeOf(hash, otherwise = -1) {
  const place = hash ? laggard.commits.findIndex((commit) => commit.hash.startsWith(hash)) : -1;
  return place < 0 ? otherwise : place;
}
