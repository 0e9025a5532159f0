// The view library, and small helpers for text. What is put into a template is only ever text.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { render } from "../vendor/preact.js";
export { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

const template = htm.bind(h);
/** @type {WeakMap<TemplateStringsArray, string[]>} */
const unwrapped = new WeakMap();

/**
 * Elements from a template. As in HTML, and unlike in htm itself, a line break counts as a space.
 * @param {TemplateStringsArray} strings @param {unknown[]} values
 */
export function html(strings, ...values) {
  const unwrap = (/** @type {string} */ text, /** @type {number} */ at) => {
    const start = at === 0 ? text.trimStart() : text;
    return (at === values.length ? start.trimEnd() : start).replace(/\s*\n\s*/g, " ");
  };
  const parts = unwrapped.get(strings) ?? strings.map(unwrap);
  unwrapped.set(strings, parts);
  return template(parts, ...values);
}

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/**
 * A number with the digits that matter, given how far it may be off.
 * @param {number} value @param {number} doubt
 */
export function rounded(value, doubt) {
  const digits = 2 + Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(doubt));
  return String(Number(value.toPrecision(Math.min(10, Math.max(2, digits || 2)))));
}

/** What a sheet would call a column. @param {Column} column */
export function heading({ kind, name }) {
  return kind === "deviation" ? `SD of ${name}` : name;
}
