// The view that makes a study, and changes it later.

import { call } from "./api.js";
import { Button, Card, Mistakes, Status } from "./controls.js";
import { bind, edits, newKey, setEdits, setRow } from "./drafts.js";
import { useAction, useAnswer, useFocusOnFault } from "./hooks.js";
import { Quantity } from "./setup-quantity.js";
import { Sheet } from "./setup-sheet.js";
import { Evidence, Limits, Method } from "./setup-study.js";
import { html, useState } from "./view.js";

/** @param {Omit<Shared, "study"> & { show: (view: string, text: string) => void }} props */
export function Setup({ version, refresh, show }) {
  const drafts = edits("setup");
  /** @type {Answer<Review>} */
  const { data: review, mistake, busy } = useAnswer("review", drafts, version);
  const saving = useAction(refresh);
  const [wasTried, setTried] = useState(false);
  const element = useFocusOnFault(saving.mistakes);
  if (!review)
    return html`<div aria-busy=${busy || undefined}>
      <${Mistakes} mistakes=${mistake ? [mistake] : []} />
    </div>`;

  // A field that has not been reached yet is not at fault.
  const isDue = (/** @type {Mistake} */ { row, field, choices }) =>
    wasTried ||
    choices.length > 0 ||
    row === "results" ||
    row === "pool" ||
    drafts[row ?? ""]?.[field ?? ""];
  const found = review.mistakes.filter(isDue);
  const isNew = (/** @type {Mistake} */ it) => found.every(({ message }) => message !== it.message);
  const mistakes = [...found, ...saving.mistakes.filter(isNew), ...(mistake ? [mistake] : [])];
  /** @type {Form} */
  const form = {
    review,
    rowsOf: (kind) =>
      review.rows.filter(({ key }) => key.startsWith(`${kind}:`) && (drafts[key] || !isAdded(key))),
    add: (kind, fields) => form.row(newKey(kind)).set(fields),
    remove: (key) => form.row(key).set(isAdded(key) ? null : { removed: "yes" }),
    row(key) {
      const saved = review.rows.find((it) => it.key === key)?.fields ?? {};
      const row = bind(
        "setup",
        key,
        saved,
        mistakes.filter((it) => it.row === key),
      );
      /** @type {Row["set"]} */
      const set = (changes) => {
        setRow("setup", "study", { version: review.version, ...edits("setup").study });
        row.set(changes);
        saving.clear();
      };
      return { ...row, set };
    },
  };

  const discard = () => {
    setEdits("setup", {});
    setTried(false);
    saving.clear();
  };
  const save = () => {
    setTried(true);
    saving.run(async () => {
      const sent = edits("setup");
      const { note } = await call("set_up", sent);
      if (edits("setup") === sent || !review.exists) setEdits("setup", {});
      show("experiments", note);
    });
  };
  const study = form.row("study");
  const conflicts = study.mistakes.filter(({ field }) => field === "version");
  const isEdited = Object.keys(drafts).length > 0;
  return html`<div class="stack" ref=${element} aria-busy=${busy || undefined}>
    <${Mistakes}
      mistakes=${conflicts}
      answer=${(/** @type {Fields | null} */ set) => (set ? study.set(set) : discard())}
    />
    ${
      !review.exists &&
      html`<${Card}
        title="Start a study"
        about="Begin with your sheets, if you have any: CSV, Excel or LibreOffice. Nothing is saved until you create the study."
      >
        <div class="pair">
          <${Sheet}
            form=${form}
            name="results"
            title="Results so far"
            about="A row for each experiment that is done."
          />
          <${Sheet}
            form=${form}
            name="pool"
            title="Pool of candidates"
            about="A row for each experiment that could be done. Only these are suggested."
          />
        </div>
      <//>`
    }
    ${
      review.poolFile &&
      html`<${Card} title="Pool" about="The candidates are in ${review.poolFile}.">
        <${Sheet}
          form=${form}
          name="pool"
          title="Another pool"
          about="It needs the same inputs. Every result is kept."
        />
      <//>`
    }
    <${Card}
      title="Inputs and outcomes"
      about=${review.exists ? "Inputs are what you set, and outcomes what you measure. Every result is kept when you change them." : "Inputs are what you set, and outcomes what you measure. Check each goal, and make a category of numbers that are only codes."}
    >
      ${form.rowsOf("quantity").map((it) => html`<${Quantity} key=${it.key} form=${form} described=${it} />`)}
      <div class="bar foot">
        ${!review.fromPool && html`<${Button} act=${() => form.add("quantity", { role: "input" })}>Add an input<//>`}
        <${Button} act=${() => form.add("quantity", { role: "outcome" })}>Add an outcome<//>
      </div>
    <//>
    <${Limits} form=${form} />
    <${Evidence} form=${form} />
    <${Method} form=${form} />
    <div class="dock">
      <${Mistakes} mistakes=${mistakes.filter(({ row }) => !row)} />
      <div class="bar">
        <${Button} kind="main" act=${save} busy=${saving.busy}
          >${review.exists ? "Save the set-up" : "Create the study"}<//
        >
        ${isEdited && html`<${Button} act=${() => confirm("Forget all that you have changed here?") && discard()}>Forget my changes<//>`}
        ${isEdited && review.exists && html`<span class="unsaved">Not saved yet</span>`}
        <${Status} of=${saving} doing="Checking and saving…" />
      </div>
    </div>
  </div>`;
}

/** @param {string} key */
function isAdded(key) {
  return /^\w+:\+/.test(key);
}
