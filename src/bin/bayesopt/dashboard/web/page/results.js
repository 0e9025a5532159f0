// Every result, to look through, correct or add to.

import { Button, Card } from "./controls.js";
import { newKey, setRow } from "./drafts.js";
import { Trials } from "./table.js";
import { html, useState } from "./view.js";

/** @param {Shared} shared */
export function Results(shared) {
  const { study } = shared;
  const [of, setOf] = useState("results");
  const filters = {
    results: "All results",
    best: study.objectives.length > 1 ? "The best trade-offs" : "The best",
    incomplete: `With an outcome to come (${study.incomplete})`,
  };
  const tools = html`
    <select
      aria-label="Show"
      value=${of}
      onChange=${(/** @type {{ currentTarget: HTMLSelectElement }} */ event) => setOf(event.currentTarget.value)}
    >
      ${Object.entries(filters).map(([key, text]) => html`<option value=${key}>${text}</option>`)}
    </select>
    <${Button} act=${() => setRow("results", newKey("trial"), {})}>Add a result<//>
  `;
  const about = html`Download the results for <a href="download/results.xlsx" download>Excel</a> or
    as <a href="download/results.csv" download>CSV</a>, the
    <a href="download/study.toml" download>study file</a> or the
    <a href="download/model.json" download>saved model</a>.`;
  return html`<${Card} wide title="Results" ...${{ about, tools }}>
    <${Trials} ...${shared} form="results" of=${of} />
  <//>`;
}
