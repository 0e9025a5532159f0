// Whatever is typed and not yet saved. It is kept in the browser, so it outlives a reload, a closed
// tab and a restart of the dashboard. Each tab has drafts of its own.

/** A tab that is being reloaded lets go of its drafts within this many milliseconds. */
const HANDOVER = 3000;

/** @type {Partial<Record<FormName, Edits>>} */
let forms = {};
let slot = "";
let onChange = () => {};

/** Takes a lock for as long as the tab lives. @param {string} name @param {LockOptions} options */
function hold(name, options) {
  return new Promise((resolve) => {
    const keep = (/** @type {Lock | null} */ lock) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    };
    navigator.locks.request(name, options, keep).catch(() => resolve(false));
  });
}

/** This tab's drafts from before a reload, or else those that a closed tab left. @param {string} place */
async function claim(place) {
  const own = sessionStorage.getItem(place);
  if (own && (await hold(own, { signal: AbortSignal.timeout(HANDOVER) }))) return own;
  const left = Object.keys(localStorage).filter((name) => name.startsWith(place));
  // The most work is offered first.
  left.sort((a, b) => localStorage[b].length - localStorage[a].length);
  for (const name of [...left, `${place} ${crypto.randomUUID()}`]) {
    if (await hold(name, { ifAvailable: true })) return name;
  }
  return place;
}

/** @param {string} place Tells this study from others. @param {() => void} changed */
export async function openDrafts(place, changed) {
  onChange = changed;
  try {
    slot = await claim(place);
    sessionStorage.setItem(place, slot);
    forms = JSON.parse(localStorage.getItem(slot) ?? "{}");
  } catch {
    warnOnLeaving();
  }
}

/** Where the browser keeps nothing, it can still ask before the page is left. */
function warnOnLeaving() {
  onbeforeunload = (event) => void (Object.keys(forms).length > 0 && event.preventDefault());
}

/** @param {FormName} form @returns {Edits} */
export function edits(form) {
  return forms[form] ?? {};
}

/** @param {FormName} form @param {Edits} rows */
export function setEdits(form, rows) {
  forms = { ...forms, [form]: rows };
  if (Object.keys(rows).length === 0) delete forms[form];
  try {
    if (Object.keys(forms).length > 0) localStorage.setItem(slot, JSON.stringify(forms));
    else localStorage.removeItem(slot);
  } catch {
    warnOnLeaving();
  }
  onChange();
}

/** Replaces what is typed into a row, or forgets it. @param {FormName} form @param {string} key @param {Fields | null} fields */
export function setRow(form, key, fields) {
  const rows = { ...edits(form), [key]: fields ?? {} };
  if (!fields) delete rows[key];
  setEdits(form, rows);
}

/** A key for a row that the user adds. Later ones sort later. @param {string} kind */
export function newKey(kind) {
  return `${kind}:+${Date.now()}`;
}

/** Whether anything is typed into a row, beyond the version that it was typed over. @param {Fields} [fields] */
export function isTyped(fields = {}) {
  return Object.keys(fields).some((field) => field !== "version");
}

/**
 * A row of a form: what is typed, over what is saved.
 * @param {FormName} form @param {string} key @param {Fields} saved @param {Mistake[]} mistakes
 * @returns {Row}
 */
export function bind(form, key, saved, mistakes) {
  return {
    key,
    mistakes,
    get: (field) => edits(form)[key]?.[field] ?? saved[field] ?? "",
    isTyped: (field) => edits(form)[key]?.[field] !== undefined,
    set: (changes) => setRow(form, key, changes && { ...edits(form)[key], ...changes }),
  };
}
