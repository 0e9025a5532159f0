// Starting, pausing and stopping a run of the program that the dashboard was given.

import { call } from "./api.js";
import { Button, Card, Field, Mistakes } from "./controls.js";
import { bind } from "./drafts.js";
import { useAction } from "./hooks.js";
import { count, html } from "./view.js";

/** @param {Shared} shared */
export function Run({ pulse: { run }, study, refresh }) {
  const action = useAction(refresh);
  const row = bind("options", "run", { trials: "20" }, action.mistakes);
  const act = (/** @type {string} */ name, /** @type {unknown} */ body) => () =>
    action.run(() => call(name, body));
  const tools = run.live
    ? html`<${Button} act=${act("pause", { paused: !run.paused })}
          >${run.paused ? "Continue" : "Pause"}<//
        >
        ${run.own && html`<${Button} act=${act("stop", {})} busy=${run.stopping}>Stop<//>`}`
    : html`<${Field} row=${row} field="trials" label="More trials" kind="count" />
        <${Button} kind="main" act=${act("start", { trials: row.get("trials") })}>Start<//>`;
  const done = run.until
    ? `${study.finished} of ${count(run.until, "trial")}`
    : count(study.finished, "trial");
  const state = run.paused ? "Paused: trials that have begun will finish." : "Running.";
  const about = run.command ? html`<code>${run.command}</code>` : "It was started in a terminal.";
  const faults = run.fault && !run.live ? [{ message: run.fault, choices: [] }] : [];
  return html`<${Card} wide title="Run" about=${about} tools=${tools} busy=${action.busy}>
    ${
      run.live &&
      html`<p role="status" class="bar">
        ${run.until && html`<progress max=${run.until} value=${study.finished} />`}
        ${run.stopping ? "Stopping." : state} ${done} done.
      </p>`
    }
    <${Mistakes} mistakes=${[...action.mistakes, ...faults]} />
  <//>`;
}
