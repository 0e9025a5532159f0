// The plots. Each takes data and a width, and returns a drawing.

import { percent, rounded } from "./view.js";

const [BLUE, ORANGE, GREY, RED, INK] = ["#1f6fb2", "#d95f02", "#9aa5b1", "#c62828", "#1f2933"];
/** A click chooses a point within this many pixels. */
const REACH = 12;

/** A number without its rounding error. @param {Value} value */
function plain(value) {
  if (typeof value !== "number") return String(value);
  const number = Number(value.toPrecision(12));
  const isExtreme = Math.abs(number) >= 1e7 || (number !== 0 && Math.abs(number) < 1e-4);
  return isExtreme ? number.toExponential() : String(number);
}

/** @param {number} width @param {import("@observablehq/plot").PlotOptions} options */
function plot(width, { x, y, ...options }) {
  /** @type {import("@observablehq/plot").ScaleOptions} */
  const axis = { labelArrow: "none", ticks: 5, tickFormat: plain };
  return Plot.plot({
    ...{ width, height: 270, marginLeft: 60, marginBottom: 40, marginTop: 26 },
    style: { fontSize: "12px" },
    x: { ...axis, labelAnchor: "center", ...x },
    y: { ...axis, grid: true, ...y },
    ...options,
  });
}

/** @param {number} number */
function whole(number) {
  return number % 1 ? "" : String(number);
}

/** @param {Overview} study */
function describer({ objectives }) {
  return (/** @type {Result} */ { id, values }) =>
    [
      `Trial ${id}`,
      ...objectives.map(({ name }, at) => `${name}: ${plain(values[at] ?? "none")}`),
    ].join("\n");
}

/** @param {Overview} study @param {number} width */
export function progress(study, width) {
  const { results, objectives } = study;
  const failures = results.filter(({ failed }) => failed);
  return plot(width, {
    x: { label: "Experiments done", inset: 6, tickFormat: whole },
    y: { label: objectives[0].name, nice: true },
    marks: [
      Plot.dot(results, {
        ...{ x: "number", r: 2.5, stroke: GREY, tip: true, title: describer(study) },
        y: ({ values }) => values[0],
        fill: ({ feasible }) => (feasible ? GREY : "white"),
      }),
      Plot.dot(failures, { x: "number", frameAnchor: "bottom", symbol: "times", stroke: RED }),
      Plot.line(results, {
        x: "number",
        y: "best",
        curve: "step-after",
        stroke: BLUE,
        strokeWidth: 2,
      }),
    ],
  });
}

/** @param {Overview} study @param {number[]} pair Two of the objectives. @param {number} width */
export function front(study, pair, width) {
  const [x, y] = pair.map((at) => (/** @type {Result} */ result) => result.values[at]);
  const [across, up] = pair.map((at) => {
    const { name, goal, value } = study.objectives[at];
    const better = { maximize: "higher", minimize: "lower", target: `nearer ${value}` };
    return { label: `${name} (${better[goal]} is better)`, nice: true };
  });
  const feasible = study.results.filter((it) => it.feasible);
  const unbeaten = feasible.filter((it) => it.front);
  return plot(width, {
    x: across,
    y: up,
    marks: [
      Plot.dot(feasible, { x, y, r: 2.5, fill: GREY, title: describer(study), tip: true }),
      Plot.dot(unbeaten, { x, y, r: 4.5, fill: BLUE }),
    ],
  });
}

/** @param {Overview} study @param {number} width */
export function curves({ curves, objectives, steps }, width) {
  const colour = (/** @type {string} */ status) =>
    ({ complete: BLUE, pending: ORANGE })[status] ?? GREY;
  const points = curves.flatMap(({ id, status, points }) =>
    points.map(([step, value]) => ({ id, step, value, colour: colour(status) })),
  );
  const place = { x: "step", y: "value" };
  return plot(width, {
    x: { label: "Step", domain: [1, steps], tickFormat: whole },
    y: { label: objectives[0].name, nice: true },
    marks: [
      Plot.line(points, { ...place, z: "id", stroke: "colour" }),
      Plot.dot(points, Plot.selectLast({ ...place, z: "id", r: 2.5, fill: "colour" })),
      Plot.tip(
        points,
        Plot.pointer({ ...place, title: ({ id, value }) => `Trial ${id}: ${plain(value)}` }),
      ),
    ],
  });
}

/** @param {Validation} validation @param {string} name @param {number} width */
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
      tickFormat: String,
    },
    marks: [
      Plot.barX(top, { ...place, fill: BLUE }),
      Plot.text(top, { ...place, text: ([, share]) => percent(share), dx: 4, textAnchor: "start" }),
    ],
  });
}

/** The prediction along each parameter, on one scale. @param {Slice[]} all @param {number} width */
export function slices(all, width) {
  const ends = all.flatMap(({ points }) => points.flatMap(({ low, high }) => [low, high]));
  const domain = [Math.min(...ends), Math.max(...ends)];
  return all.map((each) => slice(each, domain, width));
}

/**
 * One of them, above a strip that shows the acquisition.
 * @param {Slice} slice @param {number[]} domain @param {number} width
 */
function slice({ name, list: isList, log, at, points }, domain, width) {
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
  const levels = points.map(({ value }) => value);
  const isShown = isList ? levels.includes(at) : at >= levels[0] && at <= levels[levels.length - 1];
  const tick = (/** @type {Value} */ value) => plain(value).replace(/^(.{17}).{2,}/, "$1…");
  const isCrowded = isList && levels.join("  ").length * 6 > width - 60;
  const title = (/** @type {Slice["points"][0]} */ { value, mean, low, high }) => {
    const [middle, from, to] = [mean, low, high].map((it) => rounded(it, high - low));
    return `${tick(value)}: ${middle} (${from} to ${to})`;
  };
  const every = Math.ceil(levels.length / (width / (isCrowded ? 18 : 14)));
  const longest = Math.max(...levels.map((level) => tick(level).length));
  const marginBottom = 40 + (isCrowded ? 5 * longest : 0);
  const scale = { ticks: 5, filter: (/** @type {number} */ y) => y >= domain[0] };
  return plot(width, {
    ...{ height: 150 + marginBottom, marginTop: 8, marginLeft: 50, marginBottom },
    x: {
      label: name,
      tickFormat: tick,
      tickRotate: isCrowded ? -45 : 0,
      ticks: isList ? levels.filter((_, index) => index % every === 0) : 4,
      ...(isList && { type: "point", domain: levels }),
      ...(log && { type: "log", tickFormat: "~g" }),
    },
    y: { axis: null, grid: false, domain: [floor, domain[1]] },
    marks: [
      Plot.gridY(scale),
      Plot.axisY({ ...scale, label: null, tickFormat: plain }),
      ...marks,
      Plot.ruleX(isShown ? [at] : [], { stroke: INK, strokeDasharray: "2 3" }),
      Plot.tip(points, Plot.pointerX({ x: "value", y: "mean", title })),
    ],
  });
}

/** @param {PoolMap} map @param {number} width @param {(point: MapPoint) => void} choose */
export function pool({ points, axes }, width, choose) {
  // Where rows coincide, the one on top is the one that is described and chosen.
  const height = (/** @type {MapPoint} */ { state, rank }) =>
    ({ tried: -1, open: rank ?? 0, pending: 2 })[state];
  const stacked = points.toSorted((a, b) => height(a) - height(b));
  const those = (/** @type {string} */ wanted) => stacked.filter(({ state }) => state === wanted);
  const axis = (/** @type {number} */ index) => ({
    ...{ ticks: 0, inset: 10, grid: false },
    label: axes[index] || null,
  });
  const place = { x: "x", y: "y" };
  const hints = {
    open: "Click to add it to the batch",
    pending: "Click to remove it",
    tried: "Done",
  };
  const title = (/** @type {MapPoint} */ { label, params, state }) => {
    const settings = Object.entries(params).map(([name, value]) => `${name}: ${value}`);
    return [label, ...settings, hints[state]].filter(Boolean).join("\n");
  };
  const drawing = plot(width, {
    marginLeft: 12,
    marginBottom: 24,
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
    const [{ left, top }, { clientX, clientY, detail }] = [
      drawing.getBoundingClientRect(),
      /** @type {MouseEvent} */ (event),
    ];
    const [across, down] = [drawing.scale("x"), drawing.scale("y")];
    const distance = (/** @type {MapPoint} */ { x, y }) =>
      Math.hypot(left + across?.apply(x) - clientX, top + down?.apply(y) - clientY);
    const nearest = stacked.reduce((a, b) => (distance(b) <= distance(a) ? b : a));
    if (detail < 2 && distance(nearest) <= REACH) choose(nearest);
  });
  return drawing;
}
