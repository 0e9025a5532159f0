// The view library, and small helpers for text. What is put into a template is only ever text.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { render } from "../vendor/preact.js";
export { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

export const html = htm.bind(h);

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
