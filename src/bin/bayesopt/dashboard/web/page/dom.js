// Building the page. Whatever comes from the user's files is only ever added as text.

import { Mistake } from "./api.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {Kind} */ (found);
}

/**
 * @param {string} ariaLabel
 * @param {[value: string, text: string][]} options
 * @param {string} [value]
 */
export function select(ariaLabel, options, value = options[0][0]) {
  const made = element("select", { ariaLabel });
  made.append(...options.map(([key, text]) => new Option(text, key)));
  made.value = value;
  return made;
}

/** @param {string} text @param {() => unknown} action */
export function linkButton(text, action) {
  return element("button", { type: "button", className: "link", onclick: action }, text);
}

/** A value to four significant digits, with whole digits never dropped. @param {Value} [value] */
export function short(value) {
  if (typeof value !== "number") return String(value ?? "");
  const size = Math.abs(value);
  if (size >= 1e9 || (size < 1e-4 && size > 0)) {
    return Number(value.toPrecision(4)).toExponential();
  }
  return String(size >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A mistake that was found in the page, in this control. */
export class FieldMistake extends Mistake {
  /** @param {string} message @param {HTMLElement} control */
  constructor(message, control) {
    super(message);
    this.control = control;
  }
}

/** @param {HTMLInputElement} input */
export function readNumber(input) {
  const text = input.value.trim().replace("−", "-");
  if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && Number.isFinite(Number(text))) {
    return Number(text);
  }
  const hint = text.includes(",") ? "Write 1.5, with a point and no comma." : "Enter a number.";
  throw new FieldMistake(hint, input);
}

/**
 * Runs an action of one part of the page, and shows any mistake beside the field at fault.
 * @param {HTMLElement} part
 * @param {HTMLElement} control Where a mistake goes if it belongs to no field.
 * @param {() => Promise<unknown>} action
 * @param {(mistake: Mistake) => HTMLElement | undefined} [locate]
 */
export async function attempt(part, control, action, locate) {
  if (part.ariaBusy) return;
  part.querySelectorAll(".mistake").forEach((note) => note.remove());
  part.querySelectorAll("[aria-invalid]").forEach((field) => (field.ariaInvalid = null));
  part.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const field = error instanceof FieldMistake ? error.control : locate?.(error);
    const note = element("p", { className: "mistake", role: "alert" }, error.message);
    (field ?? control).parentElement?.append(note);
    if (field) field.ariaInvalid = "true";
    field?.focus();
  } finally {
    part.ariaBusy = null;
  }
}

/** A parameter's levels, with categories sorted, since their order means nothing. @param {Parameter} parameter */
export function listed({ type, values = [] }) {
  const compare = new Intl.Collator("en", { numeric: true }).compare;
  return type === "ordinal" ? values : values.toSorted((a, b) => compare(String(a), String(b)));
}

/**
 * A control for one parameter. A number is shown rounded, and keeps all its digits unless edited.
 * @param {Parameter} parameter
 * @param {Value} [value]
 * @returns {{ control: HTMLInputElement | HTMLSelectElement, read: () => Value }}
 */
export function parameterField(parameter, value) {
  const [{ name, type }, values] = [parameter, listed(parameter)];
  if (type === "categorical" || values.some((level) => typeof level !== "number")) {
    /** @type {[string, string][]} */
    const options = values.map((level, index) => [String(index), String(level)]);
    const control = select(name, options, String(Math.max(0, values.indexOf(value ?? ""))));
    return { control, read: () => values[Number(control.value)] };
  }
  const shown = shortSetting(parameter, value);
  const control = element("input", { ariaLabel: name, value: shown, inputMode: "decimal" });
  const isUntouched = () => value !== undefined && control.value === shown;
  return { control, read: () => (isUntouched() ? Number(value) : readNumber(control)) };
}

/**
 * A setting with enough digits to tell it from others in its range, however narrow that is.
 * @param {{ low?: number, high?: number }} range
 * @param {Value} [value]
 */
export function shortSetting({ low = 0, high = Infinity }, value) {
  if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
  const extra = Math.max(0, Math.ceil(Math.log10(Math.abs(value) / (high - low))) || 0);
  return String(Number(value.toPrecision(Math.min(17, 4 + extra))));
}

/** How good a value is, where larger is better. @param {Objective} objective @param {number} y */
export function merit({ goal, value = 0 }, y) {
  return { maximize: y, minimize: -y, target: -Math.abs(y - value) }[goal];
}
