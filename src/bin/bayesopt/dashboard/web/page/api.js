// Requests to the dashboard. Addresses are relative, and so carry the page's token.

/** A fault or a question that the user should see. */
export class Refusal extends Error {
  /** @param {Partial<Mistake> & { message: string }} mistake */
  constructor(mistake) {
    super(mistake.message);
    /** @type {Mistake} */
    this.mistake = { row: null, field: null, choices: [], ...mistake };
  }
}

/** @param {string} address @param {BodyInit} body @returns {Promise<any>} */
async function post(address, body) {
  let response, text;
  try {
    response = await fetch(address, { method: "POST", body });
    text = await response.text();
  } catch {
    const message = "The dashboard does not answer. Start it again: what you have typed is kept.";
    throw new Refusal({ message });
  }
  if (response.ok) return JSON.parse(text);
  const isOurs = response.headers.get("content-type") === "application/json";
  throw new Refusal(isOurs ? JSON.parse(text) : { message: text });
}

/** @param {string} action @param {unknown} [body] */
export function call(action, body = {}) {
  return post(`api/${action}`, JSON.stringify(body));
}

/** Sends a file, and gives the fields that stand for it. @param {File} file @returns {Promise<Fields>} */
export async function upload(file) {
  return {
    file: await post(`upload/${encodeURIComponent(file.name)}`, file),
    file_name: file.name,
  };
}

/** A browser has six connections, and slow requests may take this many of them. */
const LANES = 3;
/** @type {Set<Promise<unknown>>} */
const slow = new Set();

/** Runs a slow task once there is room. @template T @param {() => Promise<T>} task */
export async function inTurn(task) {
  while (slow.size >= LANES) await Promise.race(slow);
  const result = task();
  /** @type {Promise<unknown>} */
  const done = Promise.allSettled([result]).then(() => slow.delete(done));
  slow.add(done);
  return result;
}
