// Asking the dashboard, and following how a request goes.

import { call, inTurn, Refusal } from "./api.js";
import { useEffect, useRef, useState } from "./view.js";

/** @param {unknown} error */
function mistakeOf(error) {
  if (error instanceof Refusal) return error.mistake;
  throw error;
}

/**
 * The answer to a question, asked again whenever it or `version` changes. The last answer stays
 * meanwhile, and questions that are out of date before their turn are skipped.
 * @param {string} action @param {unknown} body Null for no question.
 * @param {string | null} version @param {{ slow?: boolean }} [options]
 * @returns {Answer<any>}
 */
export function useAnswer(action, body, version, { slow = false } = {}) {
  const key = JSON.stringify([body, version]);
  const [state, setState] = useState(
    /** @type {Omit<Answer<any>, "busy"> & { key?: string }} */ ({}),
  );
  const own = useRef({ key, body, isAsking: false, isShown: true }).current;
  [own.key, own.body] = [key, body];
  useEffect(() => () => void (own.isShown = false), []);
  useEffect(() => {
    if (own.isAsking || body === null || state.key === key) return;
    own.isAsking = true;
    const ask = async () => {
      if (!own.isShown) return;
      const { key, body } = own;
      try {
        setState({ key, data: body === null ? undefined : await call(action, body) });
      } catch (error) {
        setState(({ data }) => ({ key, data, mistake: mistakeOf(error) }));
      } finally {
        own.isAsking = false;
      }
    };
    void (slow ? inTurn(ask) : ask());
  }, [key, state]);
  return { ...state, busy: body !== null && state.key !== key };
}

/**
 * Something that the user does. While it is under way it is not started again, unless it `repeats`:
 * then it is done once more afterwards.
 * @param {() => Promise<unknown>} refresh Brings the page up to date.
 * @param {{ repeats?: boolean }} [options]
 * @returns {Action}
 */
export function useAction(refresh, { repeats = false } = {}) {
  const [state, setState] = useState(/** @type {Progress} */ ({ busy: false, mistakes: [] }));
  const own = useRef({ isBusy: false, isWanted: false }).current;
  /** @type {Action["run"]} */
  const run = async (task) => {
    own.isWanted = repeats && own.isBusy;
    if (own.isBusy) return;
    own.isBusy = true;
    setState({ busy: true, mistakes: [] });
    /** @type {Progress} */
    const ended = { busy: false, mistakes: [] };
    try {
      ended.note = (await task())?.note;
    } catch (error) {
      ended.mistakes = [mistakeOf(error)];
    } finally {
      await refresh();
      own.isBusy = false;
      setState(ended);
    }
    if (own.isWanted) await run(task);
  };
  return { ...state, run, clear: () => setState({ busy: own.isBusy, mistakes: [] }) };
}

/** Moves the focus to the first fault within an element, whenever there is a new one. @param {Mistake[]} mistakes */
export function useFocusOnFault(mistakes) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (mistakes.length === 0) return;
    const find = (/** @type {string} */ selector) => element.current?.querySelector(selector);
    const target = find(".mistake button") ?? find("[aria-invalid=true]") ?? find(".mistake");
    if (target instanceof HTMLElement) target.focus();
  }, [mistakes[0]]);
  return element;
}
