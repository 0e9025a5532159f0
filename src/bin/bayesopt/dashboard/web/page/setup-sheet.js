// Files that are uploaded for the set-up, and how they were understood.

import { upload } from "./api.js";
import { Button, Field, FileButton, Mistakes, Status } from "./controls.js";
import { useAction } from "./hooks.js";
import { count, html } from "./view.js";

/**
 * Chooses the file of a row. If it is the row's `whole` purpose, earlier answers go with the last file.
 * @param {{ row: Row, label: string, accept?: string, whole?: boolean, remove?: () => void }} props
 */
export function Attachment({ row, label, accept, whole, remove }) {
  const sending = useAction(async () => {});
  const choose = (/** @type {File} */ file) =>
    sending.run(async () => {
      const fields = await upload(file);
      if (whole) row.set(null);
      row.set(fields);
    });
  const name = row.get("file_name");
  return html`<div class="bar" aria-busy=${sending.busy || undefined}>
    <${FileButton} ...${{ label, accept, choose }}
      >${name ? "Choose another…" : "Choose a file…"}<//
    >
    <b>${name}</b>
    ${name && remove && html`<${Button} kind="link" label="Remove ${name}" act=${remove}>Remove<//>`}
    <${Status} of=${sending} doing="Sending…" />
    <${Mistakes} mistakes=${sending.mistakes} />
  </div>`;
}

/** @param {{ form: Form, name: "results" | "pool", title: string, about: string }} props */
export function Sheet({ form, name, title, about }) {
  const row = form.row(name);
  const sheet = row.get("file") ? form.review.sheets[name] : null;
  const passed = (/** @type {SheetSummary["passedOver"][0]} */ { line, reason, cells }) =>
    html`<li>
      Line ${line} is passed over, as ${reason === "units" ? "" : "a "}${reason}:
      ${cells.join(" · ")}
    </li>`;
  const reading = (/** @type {SheetSummary["readings"][0]} */ { text, field, undo }) =>
    html`<li>${text} <${Button} kind="link" act=${() => row.set({ [field]: undo })}>Undo<//></li>`;
  return html`<div class="sheet" role="group" aria-label=${title}>
    <h3>${title}</h3>
    <p class="about">${about}</p>
    <${Attachment} whole row=${row} label=${title} remove=${() => row.set(null)} />
    ${
      sheet &&
      html`${
          sheet.worksheets.length > 1 &&
          html`<${Field}
            row=${{ ...row, get: () => row.get("worksheet") || sheet.worksheet }}
            field="worksheet"
            label="Worksheet"
            options=${sheet.worksheets.map((it) => [it, it])}
          />`
        }
        <ul>
          <li>${count(sheet.rows, "row")}, under the headings on line ${sheet.headerLine}.</li>
          ${sheet.passedOver.slice(0, 10).map(passed)}
          ${row.get("decimal") && reading({ text: `Decimals follow a ${row.get("decimal")}.`, field: "decimal", undo: "" })}
          ${sheet.readings.map(reading)}
        </ul>`
    }
    <${Mistakes} mistakes=${row.mistakes} answer=${row.set} />
  </div>`;
}
