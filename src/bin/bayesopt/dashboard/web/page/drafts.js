// Whatever is typed and not yet saved. It is kept in the browser, so it outlives a reload, a closed
// tab and a restart of the dashboard. Each tab has drafts of its own, and takes over abandoned ones.

/** A tab that is being reloaded lets go of its drafts within this many milliseconds. */
const HANDOVER = 3000;

/** @typedef {Partial<Record<FormName, Edits>>} Forms */

/** @type {Forms} */
let forms = {};
/** What tells this study from others, and the name under which this tab's drafts are stored. */
let [place, slot] = ["", ""];
let onChange = () => {};

/** A lock holds the token, so a tab whose address is out of date keeps no drafts from a newer one. @param {string} name */
function lockOf(name) {
  return `${location.pathname} ${name}`;
}

/** Takes a slot's lock for as long as the tab lives. @param {string} name */
function hold(name) {
  return new Promise((resolve) => {
    const keep = () => new Promise(() => resolve(true));
    const signal = AbortSignal.timeout(HANDOVER);
    navigator.locks.request(lockOf(name), { signal }, keep).catch(() => resolve(false));
  });
}

/** @param {string} name @returns {Forms} */
function stored(name) {
  return JSON.parse(localStorage.getItem(name) ?? "{}");
}

/** @param {string} name @param {Forms} contents */
function store(name, contents) {
  if (Object.keys(contents).length > 0) localStorage.setItem(name, JSON.stringify(contents));
  else localStorage.removeItem(name);
}

/** @param {string} study @param {() => void} changed */
export async function openDrafts(study, changed) {
  [place, onChange] = [study, changed];
  try {
    const own = sessionStorage.getItem(place);
    slot = own && (await hold(own)) ? own : `${place} ${crypto.randomUUID()}`;
    if (slot !== own) await hold(slot);
    sessionStorage.setItem(place, slot);
    forms = stored(slot);
  } catch {
    warnOnLeaving();
  }
  onstorage = ({ key }) => {
    if (key !== slot) return;
    forms = stored(slot);
    onChange();
  };
  await adoptDrafts();
}

/** Takes over the forms that other tabs have left. One that is in use here too waits until it is saved. */
export async function adoptDrafts() {
  const adopt = (/** @type {string} */ name) => {
    const { options, ...left } = stored(name);
    const before = forms;
    forms = { ...(options && { options }), ...left, ...forms };
    store(slot, forms);
    store(name, Object.fromEntries(Object.entries(left).filter(([form]) => form in before)));
    if (Object.keys(forms).length > Object.keys(before).length) onChange();
  };
  try {
    for (const name of Object.keys(localStorage)) {
      if (name === slot || !name.startsWith(place)) continue;
      const options = { ifAvailable: true };
      await navigator.locks.request(lockOf(name), options, (lock) => lock && adopt(name));
    }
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
    store(slot, forms);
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
