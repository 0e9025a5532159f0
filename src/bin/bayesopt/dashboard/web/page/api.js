// Requests to the server.

const UPLOAD_MEGABYTES = 64;

/** Something that the user can put right, and where it is. */
export class Mistake extends Error {
  /**
   * @param {string} message
   * @param {string} [field] The parameter, outcome or setting at fault.
   * @param {number} [row] The position of the entry at fault, among those sent.
   */
  constructor(message, field, row) {
    super(message);
    this.field = field;
    this.row = row;
  }
}

/**
 * @param {string} name
 * @param {object} [body] Sent as it is if it is a file, and otherwise as JSON.
 * @returns {Promise<any>}
 */
export async function call(name, body = {}) {
  const request = { method: "POST", body: body instanceof File ? body : JSON.stringify(body) };
  const response = await fetch(`/api/${name}`, request).catch(() => {
    throw new Mistake("The server does not answer. Is “bayesopt serve” still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Mistake(answer.error, answer.field, answer.row);
  return answer;
}

/**
 * Sends the file that was chosen in an input, and lets the same file be chosen again.
 * @param {string} name
 * @param {HTMLInputElement} input
 */
export function upload(name, input) {
  const file = input.files?.[0];
  input.value = "";
  if (!file) throw new Mistake("No file was chosen.");
  // The server would hang up part-way, and the browser then hides its answer.
  if (file.size > UPLOAD_MEGABYTES << 20) {
    throw new Mistake(`An upload may have at most ${UPLOAD_MEGABYTES} MB.`);
  }
  return call(name, file).then((answer) => ({ ...answer, file: file.name }));
}
