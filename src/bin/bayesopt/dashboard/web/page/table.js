// A table of trials, into which results are typed.

import { call } from "./api.js";
import { Button, Input, Mistakes, Status } from "./controls.js";
import { bind, edits, isTyped, setRow } from "./drafts.js";
import { useAction, useAnswer, useFocusOnFault } from "./hooks.js";
import { count, heading, html, useLayoutEffect, useRef, useState } from "./view.js";

/** Sends what is typed into a table. What is typed meanwhile stays. @param {FormName} form */
async function save(form) {
  const sent = Object.fromEntries(Object.entries(edits(form)).filter(([, it]) => isTyped(it)));
  /** @type {Record<string, { id: number, status: string, version: string }>} */
  const saved = await call("save", sent);
  for (const [key, { id, version }] of Object.entries(saved)) {
    const later = Object.entries(edits(form)[key] ?? {}).filter(
      ([at, text]) => sent[key][at] !== text,
    );
    setRow(form, key, null);
    if (later.length > 0) setRow(form, String(id), { ...Object.fromEntries(later), version });
  }
  const done = Object.values(saved);
  const waiting = Object.keys(sent).length - done.length;
  const stops = done.filter(({ status }) => status === "stopped");
  const sentences = [
    done.length > 0 || waiting > 0
      ? `${count(done.length, "row")} saved.`
      : "Nothing is typed in yet.",
    waiting > 0 ? `${count(waiting, "row")} with no result will be saved once there is one.` : "",
    ...stops.map(({ id }) => `Stop trial ${id}: it has no fair chance of ending best.`),
  ];
  return { note: sentences.join(" ") };
}

/** The control in the cell that is some rows below a control's, and some columns to the right. @param {HTMLElement} from @param {number} down @param {number} [across] */
function neighbour(from, down, across = 0) {
  const rows = [...(from.closest("tbody")?.rows ?? [])].filter(({ cells }) => cells.length > 1);
  const row = rows[rows.findIndex((it) => it.contains(from)) + down];
  const cell = row?.cells[(from.closest("td")?.cellIndex ?? 0) + across];
  return /** @type {HTMLInputElement | null} */ (cell?.querySelector("[data-field]:not(.tick)"));
}

/**
 * Spreads cells that were copied from a spreadsheet over the table: all of them, or none.
 * @param {ClipboardEvent} event @returns {Mistake[]} Why not, if they do not fit.
 */
function paste(event) {
  const { target } = event;
  const text = event.clipboardData?.getData("text/plain").replace(/\r?\n$/, "") ?? "";
  if (!/[\t\n]/.test(text) || !(target instanceof HTMLInputElement)) return [];
  event.preventDefault();
  const lines = text.split(/\r?\n/).map((line) => line.split("\t"));
  const cells = lines.flatMap((line, down) =>
    line.map((value, across) => ({ value, control: neighbour(target, down, across) })),
  );
  if (cells.some(({ value, control }) => value && !control)) {
    const size = `${count(lines.length, "row")} and ${count(lines[0].length, "column")}`;
    const message = `Nothing was pasted: ${size} do not fit the fields from here on.`;
    return [{ message, row: null, field: null, choices: [] }];
  }
  for (const { value, control } of cells) {
    // A menu gets an entry for a level that it lacks, so that saving can say what is wrong.
    if (control instanceof HTMLSelectElement) control.add(new Option(value, value));
    if (control) control.value = value;
    control?.dispatchEvent(new Event("input"));
  }
  return [];
}

/** @param {Shared & { form: FormName, of: string, children: unknown }} props */
export function Trials({ study, version, refresh, form, of, children }) {
  const [order, setOrder] = useState({ page: 0, sort: "", descending: false });
  const [isWide, setWide] = useState(false);
  const [added, setAdded] = useState(/** @type {string[]} */ ([]));
  const [misfits, setMisfits] = useState(/** @type {Mistake[]} */ ([]));
  const [saving, withdrawing] = [useAction(refresh, { repeats: true }), useAction(refresh)];
  const drafts = edits(form);
  const also = Object.keys(drafts).map(Number).filter(Number.isInteger);
  /** @type {Answer<Page>} */
  const { data: page, busy } = useAnswer("rows", { of, ...order, also }, version);
  const element = useFocusOnFault(saving.mistakes);
  if (!page) return html`<div aria-busy=${busy || undefined} />`;

  const fresh = Object.keys(drafts).filter((key) => page.rows.every(({ id }) => `${id}` !== key));
  if (page.rows.length + fresh.length === 0) {
    return html`<div aria-busy=${busy || undefined}>
      <${Status} of=${saving} doing="Saving…" />
    </div>`;
  }
  const typed = Object.values(drafts).flatMap(Object.keys);
  // What was typed under a column that the study lacks, or no longer has, stays in sight.
  /** @type {Column[]} */
  const notes = [...new Set([...added, ...typed.filter((field) => field.includes(":"))])]
    .filter((field) => page.columns.every((it) => it.field !== field))
    .map((field) => ({ field, name: field.replace(/^\w+:/, ""), kind: "note" }));
  const isShown = (/** @type {Column} */ { spare, kind, field }) => {
    if (kind === "formula") return form === "results";
    if (kind === "cost" && study.budget) return true;
    const isAside = form === "batch" && (kind === "note" || kind === "cost");
    return isWide || !(spare || isAside) || typed.includes(field);
  };
  const columns = [...page.columns.filter(isShown), ...notes];
  if (form === "batch" && study.steps)
    columns.push({ field: "step", name: "After step", kind: "step" });

  const commit = () => {
    setMisfits([]);
    saving.run(() => save(form));
  };
  const onKeyDown = (/** @type {KeyboardEvent} */ { key, target, repeat }) => {
    if (key !== "Enter" || repeat || !(target instanceof HTMLInputElement)) return;
    const below = neighbour(target, 1);
    if (below) below.focus();
    else commit();
  };
  const title = (/** @type {Column} */ column) => {
    const isSorted = order.sort === column.field;
    const sort = () =>
      setOrder({ page: 0, sort: column.field, descending: !(isSorted && order.descending) });
    const way = order.descending ? "descending" : "ascending";
    return html`<th
      key=${column.field}
      class=${column.kind}
      aria-sort=${isSorted ? way : undefined}
    >
      <button type="button" onClick=${sort}>${heading(column)}</button>
    </th>`;
  };
  const line = (/** @type {string} */ key, /** @type {Trial | undefined} */ trial) =>
    html`<${Line}
      key=${key}
      id=${key}
      ...${{ trial, form, columns, saving, withdrawing, commit }}
    />`;
  const turn = (/** @type {number} */ by, /** @type {string} */ text) =>
    html`<button
      type="button"
      disabled=${page.page + by < 0 || page.page + by >= page.pages}
      onClick=${() => setOrder({ ...order, page: page.page + by })}
    >
      ${text}
    </button>`;
  const addNote = (/** @type {{ currentTarget: HTMLInputElement }} */ { currentTarget }) => {
    if (currentTarget.value.trim()) setAdded([...added, `note:${currentTarget.value.trim()}`]);
    currentTarget.value = "";
  };
  const unsaved = Object.values(drafts).filter(isTyped).length;
  const isOpen = form === "batch" || Object.keys(drafts).length > 0 || saving.busy;
  return html`<div ref=${element} aria-busy=${busy || withdrawing.busy || undefined}>
    <div class="scroll">
      <table class=${form}>
        <thead>
          <tr>
            <th>Trial</th>
            ${columns.map(title)}
            <th class="state"><span class="unseen">State</span></th>
          </tr>
        </thead>
        <tbody
          onKeyDown=${onKeyDown}
          onPaste=${(/** @type {ClipboardEvent} */ event) => setMisfits(paste(event))}
        >
          ${fresh.map((key) => line(key, undefined))}
          ${page.rows.map((it) => line(String(it.id), it))}
        </tbody>
      </table>
    </div>
    <${Mistakes}
      mistakes=${[...misfits, ...withdrawing.mistakes, ...saving.mistakes.filter((it) => !it.row)]}
    />
    <div class="bar foot">
      ${
        isOpen &&
        html`<${Button} kind="main" act=${commit} busy=${saving.busy}>
          ${form === "batch" ? "Save results" : "Save changes"}
        <//>`
      }
      ${unsaved > 0 && html`<span class="unsaved">${count(unsaved, "row")} not saved yet</span>`}
      <${Status} of=${saving} doing="Saving…" />
      <span class="gap" />
      ${children}
      ${isOpen && isWide && html`<input aria-label="New column of notes" placeholder="New column of notes" onChange=${addNote} />`}
      ${
        isOpen &&
        html`<${Button} kind="link" act=${() => setWide(!isWide)}>
          ${isWide ? "Fewer columns" : "Deviations, cost and notes"}
        <//>`
      }
      ${page.pages > 1 && html`${turn(-1, "Previous")} <span>Page ${page.page + 1} of ${page.pages}</span> ${turn(1, "Next")}`}
    </div>
  </div>`;
}

/**
 * One trial, or a result that is being added.
 * @param {{ id: string, trial?: Trial, form: FormName, columns: Column[], saving: Action, withdrawing: Action, commit: () => void }} props
 */
function Line({ id, trial, form, columns, saving, withdrawing, commit }) {
  const [saved, draft] = [trial?.fields ?? {}, edits(form)[id]];
  const version = trial?.version ?? "";
  /** @type {Row} */
  const row = {
    ...bind(
      form,
      id,
      saved,
      saving.mistakes.filter((it) => it.row === id),
    ),
    set(changes) {
      /** @type {Fields} */
      const fields = { version, ...edits(form)[id], ...changes };
      const isSeen = fields.version === version;
      const kept = Object.entries(fields).filter(
        ([at, text]) => !isSeen || text !== (saved[at] ?? ""),
      );
      const isGone = !changes || (form === "batch" && !isTyped(Object.fromEntries(kept)));
      setRow(form, id, isGone ? null : Object.fromEntries(kept));
    },
  };
  const isOpen = form === "batch" || draft !== undefined;
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  // The button that opens a row goes, so the focus moves into the row.
  useLayoutEffect(() => {
    const first = element.current?.querySelector(trial ? ".outcome input" : "[data-field]");
    if (draft && !isTyped(draft) && first instanceof HTMLElement) first.focus();
  }, [isOpen]);
  const name = trial ? `trial ${id}` : "the new result";
  const cell = (/** @type {Column} */ column) => {
    const { field, kind, levels, conditional } = column;
    // An outcome that is still to come can be typed in at once.
    const isLate = kind === "outcome" && trial?.status === "complete" && !saved[field];
    const isIdle = conditional && trial && !saved[field] && !draft;
    const isText = kind === "formula" || isIdle || !(isOpen || isLate);
    return html`<td key=${field} class=${kind} data-heading=${heading(column)}>
      ${
        isText
          ? saved[field]
          : html`<${Input}
              ...${{ row, field, kind: kind === "note" ? "text" : "number" }}
              label="${heading(column)} of ${name}"
              options=${levels?.map((it) => [it, it])}
              placeholder=${{ step: "last", outcome: isLate ? "to come" : "" }[String(kind)]}
            />`
      }
    </td>`;
  };
  const button = (/** @type {string} */ text, /** @type {() => unknown} */ act) =>
    html`<${Button} kind="link" label="${text} ${name}" act=${act}>${text}<//>`;
  const withdraw = () => withdrawing.run(() => call("withdraw", { id: trial?.id, version }));
  const restore = () => withdrawing.run(() => call("save", { [id]: { version } }));
  const answer = (/** @type {Fields | null} */ set) => {
    row.set(set);
    if (set) commit();
    else saving.clear();
  };
  const status = trial?.status ?? "new";
  return html`<tr ref=${element} class="${status} ${trial?.best ? "best" : ""}">
      <th scope="row">
        ${trial ? id : "New"} ${trial?.label && html`<small>${trial.label}</small>`}
      </th>
      ${columns.map(cell)}
      <td class="state">
        <span class="remark">${trial?.remark}</span>
        ${
          isOpen &&
          html`<label
            ><${Input} row=${row} field="failed" kind="tick" label="${name} failed" /> failed</label
          >`
        }
        ${status === "pending" && button("Remove", withdraw)}
        ${draft && status !== "pending" && button("Cancel", () => answer(null))}
        ${!isOpen && status === "retracted" && button("Restore", restore)}
        ${!isOpen && status !== "retracted" && [button("Correct", () => row.set({})), button("Retract", withdraw)]}
      </td>
    </tr>
    ${
      row.mistakes.length > 0 &&
      html`<tr>
        <td colspan=${columns.length + 2}>
          <${Mistakes} mistakes=${row.mistakes} answer=${answer} />
        </td>
      </tr>`
    }`;
}
