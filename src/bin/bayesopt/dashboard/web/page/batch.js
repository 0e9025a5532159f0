// The experiments to do next: suggesting them, and taking their results.

import { call, upload } from "./api.js";
import { Button, Card, Field, FileButton, Mistakes, Settings, Status } from "./controls.js";
import { bind, edits } from "./drafts.js";
import { useAction } from "./hooks.js";
import { Trials } from "./table.js";
import { html, useRef } from "./view.js";

/** @param {Shared} shared */
export function Batch(shared) {
  const { study, refresh } = shared;
  const [asking, telling] = [useAction(refresh), useAction(refresh)];
  const row = bind("options", "ask", { count: "5" }, asking.mistakes);
  const settings = study.columns.filter(({ kind }) => kind === "setting");
  const held = settings.filter(({ field }) => row.get(field));
  const ask = () => {
    const fields = ["count", ...held.map(({ field }) => field)].map((it) => [it, row.get(it)]);
    asking.run(() => call("ask", Object.fromEntries(fields)));
  };

  const sheet = useRef(/** @type {Fields} */ ({}));
  const tell = (/** @type {File} */ file) =>
    telling.run(async () => {
      sheet.current = { file_name: file.name };
      return call("tell", (sheet.current = await upload(file)));
    });
  const answer = (/** @type {Fields} */ set) =>
    telling.run(() => call("tell", Object.assign(sheet.current, set)));

  const tools = html`
    <${Field} row=${row} field="count" label="Batch size" kind="count" />
    <${Button} kind="main" act=${ask} busy=${asking.busy}>Suggest a batch<//>
    <${FileButton} label="Upload results" choose=${tell}>Upload results…<//>
  `;
  const isEmpty = study.pending === 0 && Object.keys(edits("batch")).length === 0;
  const about = isEmpty
    ? "Nothing is waiting. Suggest a batch, or upload results."
    : "Type in the results that you have, and correct any setting that differed.";
  const holding = held.map(({ name, field }) => `${name} at ${row.get(field)}`).join(", ");
  return html`<${Card} wide title="Next experiments" ...${{ about, tools }} busy=${telling.busy}>
    <details class="hold">
      <summary>${holding ? `Holding ${holding}` : "Hold some inputs fixed"}</summary>
      <div class="fields"><${Settings} columns=${settings} row=${row} blank="free" /></div>
    </details>
    <${Status} of=${asking} doing="Choosing the experiments…" />
    <${Status} of=${telling} doing="Reading the sheet…" />
    ${telling.mistakes.length > 0 && html`<p>Nothing from <b>${sheet.current.file_name}</b> is recorded yet.</p>`}
    <${Mistakes} mistakes=${[...asking.mistakes, ...telling.mistakes]} answer=${answer} />
    ${study.notes.map((note) => html`<p class="about">${note}</p>`)}
    <${Trials} ...${shared} form="batch" of="batch">
      <span>
        Download this batch for <a href="download/batch.xlsx" download>Excel</a> or as
        <a href="download/batch.csv" download>CSV</a>
      </span>
    <//>
  <//>`;
}
