// The plots. Each takes data and a width, and returns a drawing.

import { listed, merit, short, shortSetting } from "./dom.js";

const [BLUE, ORANGE, GREY, INK] = ["#1f6fb2", "#d95f02", "#9aa5b1", "#1f2933"];
/** A normal belief puts 95% within this many deviations of its mean. */
export const Z95 = 1.96;
/** A click chooses a point within this many pixels. */
const REACH = 12;

/** @param {number} width @param {import("@observablehq/plot").PlotOptions} options */
function plot(width, { x, y, ...options }) {
  /** @type {import("@observablehq/plot").ScaleOptions} */
  const axis = { labelArrow: "none", ticks: 5, tickFormat: short };
  return Plot.plot({
    ...{ width, height: 280, marginLeft: 56, marginBottom: 40, marginTop: 26 },
    style: { fontSize: "12px" },
    x: { ...axis, labelAnchor: "center", ...x },
    y: { ...axis, grid: true, ...y },
    ...options,
  });
}

/** @param {Point} point */
function describe(point) {
  const lines = Object.entries(point).map(([name, value]) => `${name}: ${short(value)}`);
  return lines.join("\n");
}

/** @param {Trial} trial */
function describeTrial({ id, params, values }) {
  return `Trial ${id}\n${describe({ ...values, ...params })}`;
}

/** @param {Overview} study @param {number} width */
export function progress({ trials, objectives: [objective], feasible }, width) {
  const [counts, { name }] = [new Set(feasible), objective];
  const finished = trials.filter(({ status }) => status === "complete" || status === "failed");
  let best = NaN;
  const points = finished.map((trial, index) => {
    const value = trial.values?.[name] ?? NaN;
    const isBetter = Number.isNaN(best) || merit(objective, value) > merit(objective, best);
    if (counts.has(trial.id) && isBetter) best = value;
    return { number: index + 1, value, best, trial };
  });
  const failures = points.filter(({ trial }) => trial.status === "failed");
  return plot(width, {
    x: { label: "Experiments done", inset: 6, tickFormat: (n) => (n % 1 ? "" : String(n)) },
    y: { label: name, nice: true },
    marks: [
      Plot.dot(points, {
        ...{ x: "number", y: "value", r: 2.5, stroke: GREY, tip: true },
        fill: ({ trial }) => (counts.has(trial.id) ? GREY : "white"),
        title: ({ trial }) => describeTrial(trial),
      }),
      Plot.dot(failures, {
        x: "number",
        frameAnchor: "bottom",
        symbol: "times",
        stroke: "#c62828",
      }),
      Plot.line(points, {
        x: "number",
        y: "best",
        curve: "step-after",
        stroke: BLUE,
        strokeWidth: 2,
      }),
    ],
  });
}

/** @param {Overview} study @param {string[]} names The two objectives. @param {number} width */
export function pareto({ trials, feasible, front, objectives }, [across, up], width) {
  const x = (/** @type {Trial} */ trial) => trial.values?.[across];
  const y = (/** @type {Trial} */ trial) => trial.values?.[up];
  const axis = (/** @type {string} */ name) => {
    const { goal, value } = objectives.find((each) => each.name === name) ?? objectives[0];
    const better = { maximize: "higher", minimize: "lower", target: `nearer ${short(value)}` };
    return { label: `${name} (${better[goal]} is better)`, nice: true };
  };
  const [all, unbeaten] = [feasible, front].map((ids) => ids.map((id) => trials[id]));
  return plot(width, {
    x: axis(across),
    y: axis(up),
    marks: [
      Plot.dot(all, { x, y, r: 2.5, fill: GREY, title: describeTrial, tip: true }),
      Plot.dot(unbeaten, { x, y, r: 4.5, fill: BLUE }),
    ],
  });
}

/** @param {Quality} quality @param {string} name @param {number} width */
export function parity({ measured, predicted, low, high }, name, width) {
  const values = [...measured, ...predicted];
  const domain = [Math.min(...values), Math.max(...values)];
  const diagonal = domain.map((end) => [end, end]);
  return plot(width, {
    x: { label: `Measured ${name}`, domain, nice: true },
    y: { label: `Predicted ${name}`, domain, nice: true },
    marks: [
      Plot.line(diagonal, { stroke: INK, strokeWidth: 1, strokeDasharray: "4 4" }),
      Plot.ruleX(measured, {
        x: measured,
        y1: low,
        y2: high,
        stroke: BLUE,
        strokeOpacity: 0.15,
        clip: true,
      }),
      Plot.dot(measured, { x: measured, y: predicted, r: 2.5, fill: BLUE, tip: true }),
    ],
  });
}

/** @param {[name: string, share: number][]} shares @param {number} width */
export function importances(shares, width) {
  const top = shares.toSorted((a, b) => b[1] - a[1]).slice(0, 15);
  const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;
  const marginLeft = Math.min(width / 2, 20 + 7 * Math.max(...top.map(([name]) => name.length)));
  const place = { x: "1", y: "0" };
  return plot(width, {
    ...{ marginLeft, marginRight: 40, marginTop: 8, height: Math.min(280, 60 + 36 * top.length) },
    x: { label: "Share of the variation", tickFormat: percent },
    y: {
      type: "band",
      domain: top.map(([name]) => name),
      label: null,
      grid: false,
      ticks: undefined,
    },
    marks: [
      Plot.barX(top, { ...place, fill: BLUE }),
      Plot.text(top, { ...place, text: ([, share]) => percent(share), dx: 4, textAnchor: "start" }),
    ],
  });
}

/**
 * The prediction along one parameter, above a strip that shows the acquisition.
 * @param {Slice} slice @param {Value} at @param {number[]} domain @param {number} width
 */
export function slice({ parameter, points }, at, domain, width) {
  const isList = parameter.values !== undefined;
  const height = domain[1] - domain[0] || 1;
  const floor = domain[0] - 0.3 * height;
  const band = { x: "value", y1: "low", y2: "high" };
  const scored = points.filter(({ score }) => score !== null);
  const strip = {
    x: "value",
    y1: floor,
    y2: (/** @type {{ score: number }} */ { score }) => floor + 0.24 * height * score,
  };
  const marks = isList
    ? [
        Plot.ruleX(points, { ...band, stroke: BLUE, strokeOpacity: 0.25, strokeWidth: 6 }),
        Plot.dot(points, { x: "value", y: "mean", fill: BLUE }),
        Plot.ruleX(scored, { ...strip, stroke: ORANGE, strokeOpacity: 0.6, strokeWidth: 6 }),
      ]
    : [
        Plot.areaY(points, { ...band, fill: BLUE, fillOpacity: 0.15 }),
        Plot.line(points, { x: "value", y: "mean", stroke: BLUE }),
        Plot.areaY(scored, { ...strip, fill: ORANGE, fillOpacity: 0.5 }),
      ];
  const levels = listed(parameter);
  const { low = Infinity, high = -Infinity } = parameter;
  const isShown = levels.includes(at) || (Number(at) >= low && Number(at) <= high);
  const tick = (/** @type {Value} */ value) =>
    shortSetting(parameter, value).replace(/^(.{17}).{2,}/, "$1…");
  const isCrowded = isList && levels.join("").length * 7 > width - 60;
  const title = (/** @type {Slice["points"][0]} */ { value, mean, low, high }) =>
    `${shortSetting(parameter, value)}: ${short(mean)} (${short(low)} to ${short(high)})`;
  const every = Math.ceil(levels.length / (width / (isCrowded ? 18 : 14)));
  const longest = Math.max(...levels.map((level) => tick(level).length));
  const marginBottom = 40 + (isCrowded ? 5 * longest : 0);
  const scale = { ticks: 5, filter: (/** @type {number} */ y) => y >= domain[0] };
  return plot(width, {
    ...{ height: 150 + marginBottom, marginTop: 8, marginLeft: 46, marginBottom },
    x: {
      label: parameter.name,
      tickFormat: tick,
      tickRotate: isCrowded ? -45 : 0,
      ticks: isList ? levels.filter((_, index) => index % every === 0) : 4,
      ...(isList && { type: "point", domain: levels }),
      ...(parameter.log && { type: "log", tickFormat: "~g" }),
    },
    y: { axis: null, grid: false, domain: [floor, domain[1]] },
    marks: [
      Plot.gridY(scale),
      Plot.axisY({ ...scale, label: null, tickFormat: short }),
      ...marks,
      Plot.ruleX(isShown ? [at] : [], { stroke: INK, strokeDasharray: "2 3" }),
      Plot.tip(points, Plot.pointerX({ x: "value", y: "mean", title })),
    ],
  });
}

/** The range that holds every slice's band. @param {Slice[]} slices */
export function sliceDomain(slices) {
  const points = slices.flatMap((each) => each.points);
  const ends = points.flatMap(({ low, high }) => [low, high]);
  return [Math.min(...ends), Math.max(...ends)];
}

/** @param {PoolMap} map @param {number} width @param {(point: MapPoint) => void} choose */
export function pool({ points, shares }, width, choose) {
  // Where rows coincide, the one on top is the one that is described and chosen.
  const height = (/** @type {MapPoint} */ { state, rank }) =>
    ({ tried: -1, open: rank ?? 0, pending: 2 })[state];
  const stacked = points.toSorted((a, b) => height(a) - height(b));
  const those = (/** @type {string} */ wanted) => stacked.filter(({ state }) => state === wanted);
  const axis = (/** @type {number} */ index) => ({
    ...{ ticks: 0, inset: 10, grid: false },
    label: `Component ${index + 1} (${Math.round(100 * shares[index])}% of the spread)`,
  });
  const place = { x: "x", y: "y" };
  const hints = {
    open: "Click to add it to the batch",
    pending: "Click to remove it",
    tried: "Done",
  };
  const title = (/** @type {MapPoint} */ { params, state }) =>
    `${describe(params)}\n${hints[state]}`;
  const drawing = plot(width, {
    marginLeft: 12,
    x: axis(0),
    y: axis(1),
    color: { type: "linear", scheme: "viridis", domain: [0, 1], unknown: GREY },
    marks: [
      Plot.frame({ stroke: "#e0e4e8" }),
      Plot.dot(those("tried"), { ...place, r: 2.5, symbol: "times", stroke: GREY }),
      Plot.dot(those("open"), {
        ...place,
        r: 2.5,
        fill: ({ rank }) => rank ?? NaN,
        className: "open",
      }),
      Plot.dot(those("pending"), {
        ...place,
        r: 5.5,
        fill: ORANGE,
        stroke: "white",
        className: "chosen",
      }),
      Plot.tip(stacked, Plot.pointer({ ...place, title, maxRadius: REACH })),
    ],
  });
  drawing.addEventListener("click", (event) => {
    const [{ left, top }, { clientX, clientY }] = [
      drawing.getBoundingClientRect(),
      /** @type {MouseEvent} */ (event),
    ];
    const [across, down] = [drawing.scale("x"), drawing.scale("y")];
    const distance = (/** @type {MapPoint} */ { x, y }) =>
      Math.hypot(left + across?.apply(x) - clientX, top + down?.apply(y) - clientY);
    const nearest = stacked.reduce((a, b) => (distance(b) <= distance(a) ? b : a));
    if (distance(nearest) <= REACH) choose(nearest);
  });
  return drawing;
}
