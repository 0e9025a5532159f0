// The parts from which the page is made.

import { html, useEffect, useLayoutEffect, useRef, useState } from "./view.js";

/**
 * A button that acts once, even if it is double-clicked or its key is held down.
 * @param {{ act: () => unknown, kind?: string, busy?: boolean, label?: string, children: unknown }} props
 */
export function Button({ act, kind, busy, label, children }) {
  return html`<button
    type="button"
    class=${kind}
    aria-label=${label}
    aria-busy=${busy || undefined}
    onClick=${(/** @type {MouseEvent} */ event) => event.detail < 2 && act()}
    onKeyDown=${(/** @type {KeyboardEvent} */ event) =>
      event.repeat && event.key === "Enter" && event.preventDefault()}
  >
    ${children}
  </button>`;
}

/** @param {{ choose: (file: File) => unknown, label: string, accept?: string, children: unknown }} props */
export function FileButton({ choose, label, accept = "", children }) {
  const onChange = (/** @type {{ currentTarget: HTMLInputElement }} */ { currentTarget }) => {
    const file = currentTarget.files?.[0];
    if (file) choose(file);
    // The same file may be chosen again, once it has been corrected.
    currentTarget.value = "";
  };
  return html`<label class="button">
    ${children}
    <input
      type="file"
      class="unseen"
      aria-label=${label}
      accept=".csv,.tsv,.txt,.xlsx,.ods${accept}"
      onChange=${onChange}
    />
  </label>`;
}

/**
 * The control for one field: a menu if it has `options`, a box to tick, several lines, or one.
 * @param {InputProps} props
 */
export function Input({ row, field, label, options, kind = "text", ...rest }) {
  const value = row.get(field);
  /** @param {{ currentTarget: HTMLInputElement }} event */
  const onInput = ({ currentTarget: { checked, value } }) =>
    row.set({ [field]: kind !== "tick" ? value : checked ? "yes" : "" });
  const common = {
    ...rest,
    onInput,
    "aria-label": label,
    "aria-invalid": row.mistakes.some((it) => it.field === field) || undefined,
    "data-field": field,
    class: `${options ? "menu" : kind} ${row.isTyped(field) ? "typed" : ""}`,
  };
  if (options) {
    const all = options.some(([key]) => key === value) ? options : [[value, value], ...options];
    return html`<select ...${common} value=${value} onChange=${onInput}>
      ${all.map(([key, text]) => html`<option key=${key} value=${key}>${text}</option>`)}
    </select>`;
  }
  if (kind === "tick") return html`<input type="checkbox" ...${common} checked=${value !== ""} />`;
  if (kind === "lines") {
    const rows = Math.min(8, Math.max(value.split("\n").length, Math.ceil(value.length / 60)));
    return html`<textarea ...${common} rows=${rows} spellcheck=${false} value=${value} />`;
  }
  return html`<input ...${common} autocomplete="off" spellcheck=${false} value=${value} />`;
}

/** A control with its caption. @param {InputProps & { hint?: string }} props */
export function Field({ hint, ...props }) {
  return html`<label class="field ${props.kind ?? "text"}">
    <span>${props.label}</span>
    <${Input} ...${props} />
    ${hint && html`<small>${hint}</small>`}
  </label>`;
}

/**
 * Faults, and questions with their answers.
 * @param {{ mistakes: Mistake[], answer?: (set: Fields | null, mistake: Mistake) => unknown }} props
 */
export function Mistakes({ mistakes, answer }) {
  return mistakes.map(
    (it) =>
      html`<div
        key=${it.message}
        role="alert"
        tabindex="-1"
        class="mistake ${it.choices.length > 0 ? "question" : ""}"
      >
        <span>${it.message}</span>
        ${it.choices.map(
          ({ label, set }) => html`<${Button} act=${() => answer?.(set, it)}>${label}<//>`,
        )}
      </div>`,
  );
}

/** Shows that work goes on, and for how long it has. @param {{ children: unknown }} props */
export function Working({ children }) {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((past) => past + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return html`<span class="working"
    ><progress />${children} ${seconds > 1 && `${seconds} s`}</span
  >`;
}

/** How an action is going, or how it went. @param {{ of: Progress, doing: string }} props */
export function Status({ of, doing }) {
  return html`<span role="status">${of.busy ? html`<${Working}>${doing}<//>` : of.note}</span>`;
}

/** @param {{ title: string, about?: unknown, tools?: unknown, busy?: boolean, wide?: boolean, children: unknown }} props */
export function Card({ title, about, tools, busy, wide, children }) {
  return html`<section aria-label=${title} aria-busy=${busy || undefined} class=${wide && "wide"}>
    <div class="top">
      <div>
        <h2>${title}</h2>
        ${about && html`<p class="about">${about}</p>`}
      </div>
      <div class="bar">${tools}</div>
    </div>
    ${children}
  </section>`;
}

/**
 * A drawing, which is made anew when its width or one of the things it is `of` changes.
 * @param {{ draw: (width: number) => Node[], of: unknown[] }} props
 */
export function Figure({ draw, of }) {
  const [element, [width, setWidth]] = [
    useRef(/** @type {HTMLElement | null} */ (null)),
    useState(0),
  ];
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry.contentRect.width)));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (width > 0) element.current?.replaceChildren(...draw(width));
  }, [width, ...of]);
  return html`<figure ref=${element} />`;
}

/**
 * What an answer shows, or why there is none.
 * @template T @param {{ answer: Answer<T>, show: (data: T) => unknown }} props
 */
export function Answered({ answer: { data, mistake, busy }, show }) {
  return html`<div class="answered">
    ${busy && html`<${Working}>Working it out…<//>`}
    ${mistake ? html`<p class="empty">${mistake.message}</p>` : data !== undefined && show(data)}
  </div>`;
}

/** A control for each input. @param {{ columns: Column[], row: Row, blank?: string }} props */
export function Settings({ columns, row, blank }) {
  const field = (/** @type {Column} */ { field, name, levels }) => {
    const options = levels?.map((it) => [it, it]);
    return html`<${Field}
      ...${{ row, field, key: field, label: name, kind: "number", placeholder: blank }}
      options=${options && blank ? [["", blank], ...options] : options}
    />`;
  };
  return columns.filter(({ kind }) => kind === "setting").map(field);
}
