// The tables of trials: the batch that awaits results, and the results so far.

import { call, upload } from "./api.js";
import { attempt, byId, count, element, FieldMistake, linkButton } from "./dom.js";
import { merit, parameterField, readNumber, short, shortSetting } from "./dom.js";

const PAGE = 15;

/** A row whose settings and results can be typed in. */
class Entry {
  /** @param {Overview} study @param {Trial} [trial] Absent for a result that was never asked for. */
  constructor(study, trial) {
    this.id = trial?.id;
    this.objectives = study.objectives.map(({ name }) => name);
    this.settings = new Map(
      study.parameters.map((each) => [each.name, parameterField(each, trial?.params[each.name])]),
    );
    this.results = new Map(
      study.outcomes.map((name) => {
        const value = String(trial?.values?.[name] ?? "");
        return [name, element("input", { ariaLabel: name, value, className: "result" })];
      }),
    );
    this.failed = element("input", { type: "checkbox", checked: trial?.status === "failed" });
    this.actions = element("td", { className: "actions" });
    this.actions.append(element("label", {}, this.failed, "failed"));
    const controls = [...this.settings.values()].map(({ control }) => control);
    const cells = [...controls, ...this.results.values()].map((it) => element("td", {}, it));
    this.row = element("tr", {}, element("th", {}, String(this.id ?? "new")), ...cells);
    this.row.append(this.actions);
  }

  isFilled() {
    return this.failed.checked || [...this.results.values()].some(({ value }) => value.trim());
  }

  read() {
    const params = [...this.settings].map(([name, field]) => [name, field.read()]);
    const values = [...this.results].map(([name, input]) => {
      const isVoid = this.failed.checked && (this.objectives.includes(name) || !input.value.trim());
      return [name, isVoid ? null : readNumber(input)];
    });
    return { id: this.id, params: Object.fromEntries(params), values: Object.fromEntries(values) };
  }

  /** @param {string} [name] */
  control(name = "") {
    return this.settings.get(name)?.control ?? this.results.get(name);
  }
}

/** @param {Overview} study */
function heading({ parameters, outcomes }) {
  const inputs = parameters.map(({ name }) => element("th", {}, name));
  const results = outcomes.map((name) => element("th", { className: "outcome" }, name));
  return element("tr", {}, element("th", {}, "Trial"), ...inputs, ...results, element("td"));
}

/**
 * Saves the entries together, or none of them.
 * @param {HTMLElement} part @param {HTMLElement} button @param {Entry[]} entries
 * @param {() => Promise<void>} then
 */
function save(part, button, entries, then) {
  const action = async () => {
    if (entries.length === 0) throw new FieldMistake("Type in at least one result.", button);
    await call(
      "results",
      entries.map((entry) => entry.read()),
    );
    await then();
  };
  return attempt(part, button, action, ({ row, field }) => entries[row ?? -1]?.control(field));
}

export class BatchTable {
  /** Rows are kept from one update to the next, with whatever has been typed into them.
   * @type {Map<number, Entry>} */
  #entries = new Map();
  #columns = "";
  #part = byId("batch");
  #table = byId("batch-table", HTMLTableElement);

  /** @param {() => Promise<void>} refresh */
  constructor(refresh) {
    this.refresh = refresh;
    const [size, file] = [byId("size", HTMLInputElement), byId("sheet", HTMLInputElement)];
    const [button, note] = [byId("save"), byId("batch-note")];
    const suggest = async () => {
      const wanted = readNumber(size);
      if (!Number.isInteger(wanted) || wanted < 1 || wanted > 1000) {
        throw new FieldMistake("Enter a whole number from 1 to 1000.", size);
      }
      const { added } = await call("ask", { count: wanted });
      note.textContent =
        added < wanted ? `There was room for only ${count(added, "more trial")}.` : "";
      await refresh();
    };
    byId("ask-form").onsubmit = (event) => {
      event.preventDefault();
      attempt(this.#part, size, suggest);
    };
    byId("batch-form").onsubmit = (event) => {
      event.preventDefault();
      const filled = [...this.#entries.values()].filter((entry) => entry.isFilled());
      save(this.#part, button, filled, refresh);
    };
    file.onchange = () =>
      attempt(this.#part, note, async () => {
        note.textContent = "";
        note.textContent = (await upload("tell", file)).summary;
        await refresh();
      });
  }

  /** @param {Overview} study */
  show(study) {
    const columns = JSON.stringify([study.parameters, study.outcomes]);
    const pending = study.trials.filter(({ status }) => status === "pending");
    for (const [id, { row }] of this.#entries) {
      if (columns === this.#columns && study.trials[id]?.status === "pending") continue;
      row.remove();
      this.#entries.delete(id);
    }
    for (const trial of pending.filter(({ id }) => !this.#entries.has(id))) {
      const entry = new Entry(study, trial);
      const remove = () => call("withdraw", { id: trial.id }).then(this.refresh);
      entry.actions.append(linkButton("remove", () => attempt(this.#part, entry.failed, remove)));
      this.#entries.set(trial.id, entry);
      this.#table.tBodies[0].append(entry.row);
    }
    this.#columns = columns;
    this.#table.tHead?.replaceChildren(heading(study));
    byId("batch-form").hidden = pending.length === 0;
    byId("batch-empty").hidden = pending.length > 0;
  }
}

export class ResultsTable {
  /** @type {Entry | undefined} */
  #editing;
  /** @type {Overview | undefined} */
  #study;
  #shown = PAGE;
  #part = byId("results");
  #order = byId("order", HTMLSelectElement);

  /** @param {() => Promise<void>} refresh */
  constructor(refresh) {
    this.refresh = refresh;
    this.#order.onchange = () => this.show();
    byId("add-result").onclick = () => this.#edit();
    byId("more").onclick = () => {
      this.#shown *= 4;
      this.show();
    };
  }

  /** @param {Overview} [study] */
  show(study = this.#study) {
    if (!study) return;
    this.#study = study;
    const told = study.trials.filter(({ status }) => !["pending", "cancelled"].includes(status));
    const [objective] = study.objectives;
    const feasible = new Set(study.feasible);
    const rank = (/** @type {Trial} */ { id, values = {} }) =>
      feasible.has(id) ? merit(objective, values[objective.name]) : -Number.MAX_VALUE;
    told.reverse();
    if (this.#order.value === "best") told.sort((a, b) => rank(b) - rank(a));
    const rows = told.slice(0, this.#shown).map((trial) => {
      return this.#editing?.id === trial.id ? this.#editing.row : this.#row(study, trial, feasible);
    });
    if (this.#editing && !rows.includes(this.#editing.row)) rows.unshift(this.#editing.row);
    const [table, focused] = [byId("results-table", HTMLTableElement), document.activeElement];
    table.tHead?.replaceChildren(heading(study));
    table.tBodies[0].replaceChildren(...rows);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    byId("more").hidden = told.length <= this.#shown;
  }

  /** @param {Overview} study @param {Trial} trial @param {Set<number>} feasible */
  #row({ parameters, outcomes, best }, trial, feasible) {
    const { id, status, params, values = {}, reason } = trial;
    const texts = [
      ...parameters.map((each) => shortSetting(each, params[each.name])),
      ...outcomes.map((name) => short(values[name])),
    ];
    const judgement = id === best ? "best" : feasible.has(id) ? "" : "outside limits";
    const state = status === "complete" ? judgement : status;
    const tag = element("span", { className: "tag", title: reason ?? "" }, state);
    const actions = element("td", { className: "actions" }, tag);
    const retract = () => call("withdraw", { id }).then(this.refresh);
    actions.append(
      linkButton(status === "retracted" ? "restore" : "correct", () => this.#edit(trial)),
    );
    if (status !== "retracted") {
      actions.append(linkButton("retract", () => attempt(this.#part, tag, retract)));
    }
    const cells = texts.map((text) => element("td", {}, text));
    const className = id === best ? "best" : status;
    return element("tr", { className }, element("th", {}, String(id)), ...cells, actions);
  }

  /** @param {Trial} [trial] */
  #edit(trial) {
    if (!this.#study) return;
    const entry = new Entry(this.#study, trial);
    const close = () => {
      this.#editing = undefined;
      this.show();
    };
    const button = linkButton("save", () =>
      save(this.#part, button, [entry], () => this.refresh().then(close)),
    );
    entry.row.onkeydown = ({ key, target }) => {
      if (key === "Enter" && target instanceof HTMLInputElement) button.click();
    };
    entry.actions.append(button, linkButton("cancel", close));
    this.#editing = entry;
    this.show();
    entry.control(trial ? this.#study.outcomes[0] : this.#study.parameters[0].name)?.focus();
  }
}
