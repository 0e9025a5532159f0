// Starts the page, and keeps it in step with the study on disk.

import { call, Mistake } from "./api.js";
import { attempt, byId, count, element, short } from "./dom.js";
import { ModelView } from "./model.js";
import { SettingsForm } from "./settings.js";
import { startSetup } from "./setup.js";
import { BatchTable, ResultsTable } from "./trials.js";

const POLL_MILLISECONDS = 1000;

const model = new ModelView(refresh);
const settings = new SettingsForm(byId("settings"), (changes) =>
  call("settings", changes).then(refresh),
);
const views = [new BatchTable(refresh), new ResultsTable(refresh), model];
/** @type {string | null | undefined} */
let shownRevision;
let latest = Promise.resolve();

/** Brings the page up to date. Calls queue, so that an old answer never overwrites a newer one. */
function refresh() {
  latest = latest.then(update, update);
  return latest;
}

async function update() {
  const banner = byId("banner");
  try {
    /** @type {Pulse} */
    const pulse = await call("pulse");
    showRun(pulse);
    if (pulse.revision !== shownRevision) {
      byId("setup").hidden = pulse.revision !== null;
      byId("study").hidden = byId("downloads").hidden = pulse.revision === null;
      if (pulse.revision !== null) show(await call("overview"));
      shownRevision = pulse.revision;
    }
    banner.hidden = true;
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    [banner.textContent, banner.hidden] = [error.message, false];
  }
}

/** @param {Overview} study */
function show(study) {
  const { file, trials, best, poolRows, objectives, notes } = study;
  const [{ name, goal }] = objectives;
  const superlative = { maximize: "highest", minimize: "lowest", target: "nearest" }[goal];
  const number = (/** @type {string} */ wanted) =>
    trials.filter((it) => it.status === wanted).length;
  const facts = [
    count(number("complete"), "result"),
    number("failed") > 0 && `${number("failed")} failed`,
    poolRows !== null && count(poolRows, "candidate"),
    best !== null && `${superlative} ${name} ${short(trials[best].values?.[name])}`,
  ];
  document.title = `${file} · bayesopt`;
  byId("title").textContent = file;
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  byId("notes").replaceChildren(...notes.map((note) => element("p", { className: "hint" }, note)));
  settings.show(study.settings);
  views.forEach((view) => view.show(study));
}

/** @param {Pulse} pulse */
function showRun({ live, paused }) {
  const [part, button] = [byId("run"), byId("pause")];
  part.hidden = !live;
  byId("run-state").textContent = paused ? "Run paused" : "Run in progress";
  button.textContent = paused ? "Continue" : "Pause";
  button.onclick = () =>
    attempt(part, button, () => call("pause", { paused: !paused }).then(refresh));
}

let drawnWidth = innerWidth;
startSetup(refresh);
for (;;) {
  if (!document.hidden) await refresh();
  if (drawnWidth !== innerWidth) model.show();
  drawnWidth = innerWidth;
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
}
