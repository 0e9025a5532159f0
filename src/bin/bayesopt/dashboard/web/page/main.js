// The page as a whole: it follows the study, and shows one of three views.

import { call, Refusal } from "./api.js";
import { adoptDrafts, edits, openDrafts } from "./drafts.js";
import { Experiments } from "./experiments.js";
import { useAnswer } from "./hooks.js";
import { Model } from "./model.js";
import { Setup } from "./setup.js";
import { count, html, render } from "./view.js";

/** How often the page looks for changes that others made, in milliseconds. */
const BEAT = 1000;
const VIEWS = { experiments: "Experiments", model: "Model", setup: "Set-up" };

/** @type {Pulse | undefined} */
let pulse;
/** Why the dashboard could not be asked. */
let trouble = "";
/** A message that is shown at the top of one view. */
let news = { view: "", text: "" };
let [asked, answered] = [0, 0];

function draw() {
  render(html`<${Page} />`, document.body);
}

async function refresh() {
  const [turn, before] = [++asked, JSON.stringify([pulse, trouble])];
  try {
    /** @type {Pulse} */
    const latest = await call("pulse");
    if (turn < answered) return;
    if (!pulse) await openDrafts(latest.place, draw);
    // A faulty study file hides nothing that is already shown.
    const version = latest.fault ? (pulse?.version ?? null) : latest.version;
    // A tab stays at its set-up if the study is made in another, and is told so there.
    if (pulse?.version === null && version && edits("setup").study) location.hash = "setup";
    [pulse, trouble, answered] = [{ ...latest, version }, "", turn];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    trouble = error.message;
  }
  if (JSON.stringify([pulse, trouble]) !== before) draw();
}

/** @param {string} view @param {string} text */
function show(view, text) {
  news = { view, text };
  location.hash = view;
  scrollTo(0, 0);
  draw();
}

/** @param {Overview} study */
function facts({ finished, poolRows, related, budget, best, objectives }) {
  const values = objectives.map(({ name }) => `${name} ${best?.fields[`cell:${name}`]}`);
  return [
    count(finished, "result"),
    poolRows !== null && count(poolRows, "candidate"),
    related > 0 && `guided by ${related} earlier ${related > 1 ? "studies" : "study"}`,
    budget && `${Number(budget[0].toPrecision(4))} of ${budget[1]} spent`,
    best && `${values.length > 1 ? "best compromise:" : "best"} ${values.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function Page() {
  // Once the dashboard answers again, so do the questions that failed meanwhile.
  const version = pulse?.version ? `${pulse.version} ${!trouble} ${!pulse.fault}` : null;
  /** @type {Answer<Overview>} */
  const { data: study, busy } = useAnswer("overview", version && {}, version);
  const wanted = location.hash.slice(1);
  const view = !version ? "setup" : Object.hasOwn(VIEWS, wanted) ? wanted : "experiments";
  const link = (/** @type {[string, string]} */ [name, text]) =>
    html`<a href="#${name}" aria-current=${name === view ? "page" : undefined}>${text}</a>`;
  const shared = { pulse, study, version, refresh };
  const fault = trouble || (pulse?.fault && `The study cannot be read. ${pulse.fault}`);
  document.title = `${pulse?.file ?? ""} · bayesopt`;
  return html`
    <header aria-busy=${busy || !pulse || undefined}>
      <h1>${pulse?.file}</h1>
      ${version && html`<nav>${Object.entries(VIEWS).map(link)}</nav>`}
      <p id="facts">${version && study && facts(study)}</p>
    </header>
    ${fault && html`<p id="banner" role="alert">${fault}</p>`}
    <main class=${view}>
      ${news.view === view && news.text && html`<p id="news" role="status">${news.text}</p>`}
      ${view === "setup" && pulse && (version || !pulse.fault) && html`<${Setup} ...${shared} show=${show} />`}
      ${view === "experiments" && study && html`<${Experiments} ...${shared} />`}
      ${view === "model" && study && html`<${Model} ...${shared} />`}
    </main>
  `;
}

onhashchange = () => {
  if (location.hash !== `#${news.view}`) news = { view: "", text: "" };
  draw();
};
for (;;) {
  await refresh();
  // Only the tab in use, since another may just be reloading.
  if (pulse && !trouble && document.hasFocus()) await adoptDrafts();
  await new Promise((resolve) => setTimeout(resolve, BEAT));
}
