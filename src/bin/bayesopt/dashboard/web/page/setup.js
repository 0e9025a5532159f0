// Making a new study: from uploaded files, from typed ranges, or from both.

import { call, upload } from "./api.js";
import { attempt, byId, count, element, FieldMistake } from "./dom.js";
import { linkButton, readNumber, select, short } from "./dom.js";
import { SettingsForm } from "./settings.js";

/** @type {[string, string][]} */
const ROLES = [
  ["real", "Input: a number"],
  ["integer", "Input: a whole number"],
  ["categorical", "Input: a category"],
  ["maximize", "Outcome to maximise"],
  ["minimize", "Outcome to minimise"],
  ["constraint", "Outcome to keep within limits"],
  ["ignore", "Not used"],
];
const INPUTS = ["real", "integer", "categorical"];
/** The columns of an exported study that are neither settings nor results. */
const BOOKKEEPING = /^(id|row|status|reason|.+_sd)$/i;

/** One row of the table: a column of a file, or something typed in. */
class Variable {
  low = element("input", { ariaLabel: "From", className: "number", inputMode: "decimal" });
  high = element("input", { ariaLabel: "To", className: "number", inputMode: "decimal" });
  log = element("input", { type: "checkbox" });
  levels = element("input", { ariaLabel: "Choices", className: "levels" });
  details = element("td");

  /** @param {string} role @param {Column} [column] @param {boolean} [isPooled] */
  constructor(role, column, isPooled = false) {
    this.column = column;
    this.isPooled = isPooled;
    this.name = element("input", { ariaLabel: "Name", value: column?.name ?? "" });
    const suits = (/** @type {[string, string]} */ [value]) =>
      !(isPooled && (value === "integer" || (value === "real" && !column?.range)));
    this.role = select(column ? `Role of ${column.name}` : "Role", ROLES.filter(suits), role);
    this.role.onchange = () => this.#showDetails();
    this.levels.placeholder = "water; ethanol; 1,4-dioxane";
    this.levels.value = column?.levels?.join("; ") ?? "";
    const cells = [column?.name ?? this.name, this.role].map((it) => element("td", {}, it));
    this.row = element("tr", {}, ...cells, this.details);
    this.#showDetails();
  }

  isInput() {
    return INPUTS.includes(this.role.value);
  }

  #showDetails() {
    const [role, range] = [this.role.value, this.column?.range];
    const [low, high] = role === "constraint" ? ["", ""] : (range ?? []);
    [this.low.value, this.high.value] = [
      String(low ?? this.low.value),
      String(high ?? this.high.value),
    ];
    const bounds = ["from ", this.low, " to ", this.high];
    /** @type {Record<string, (Node | string)[] | undefined>} */
    const typed = {
      real: [...bounds, element("label", {}, " ", this.log, "log scale")],
      integer: bounds,
      categorical: [this.levels],
      constraint: ["at least ", this.low, " at most ", this.high],
    };
    const controls = this.isPooled && this.isInput() ? undefined : typed[role];
    this.details.replaceChildren(
      ...(controls ?? [element("span", { className: "hint" }, this.#summary())]),
    );
  }

  #summary() {
    if (!this.column) return "";
    const { range, whole, levels } = this.column;
    const listed = levels
      ? `${levels.slice(0, 6).map(short).join(", ")}${levels.length > 6 ? ", …" : ""}`
      : "";
    const values = levels ? `${count(levels.length, "value")}: ${listed}` : "many values";
    if (!range || this.role.value === "categorical") return values;
    const mayBeCodes =
      this.role.value === "real" && whole && levels?.length === range[1] - range[0] + 1;
    const advice = mayBeCodes ? ". If these numbers are codes, choose “a category”." : "";
    return `${short(range[0])} to ${short(range[1])}${advice}`;
  }

  readName() {
    if (!this.name.value.trim()) throw new FieldMistake("Enter a name.", this.name);
    return this.name.value.trim();
  }

  readParameter() {
    const [name, type] = [this.readName(), this.role.value];
    if (type === "categorical") return { name, type, values: this.#readLevels() };
    const [low, high] = [this.low, this.high].map((input) => {
      const bound = readNumber(input);
      if (type === "real" || Number.isInteger(bound)) return bound;
      throw new FieldMistake("Enter a whole number.", input);
    });
    return { name, type, low, high, log: type === "real" && this.log.checked };
  }

  readConstraint() {
    const [min, max] = [this.low, this.high].map((it) => (it.value.trim() ? readNumber(it) : null));
    return { name: this.readName(), min, max };
  }

  /** Semicolons, where there are any, separate names that hold commas, such as 1,4-dioxane. */
  #readLevels() {
    const pieces = this.levels.value.split(this.levels.value.includes(";") ? ";" : ",");
    const texts = pieces.map((piece) => piece.trim()).filter(Boolean);
    return texts.map((text) => this.column?.levels?.find((it) => String(it) === text) ?? text);
  }

  /** The control that most likely holds a mistake which the server found. */
  control() {
    return [this.levels, this.low].find((it) => it.isConnected) ?? this.role;
  }
}

/**
 * A row for each column of the files, with its likeliest role.
 * @param {Upload} [results] @param {Upload} [pool]
 */
function guessVariables(results, pool) {
  const has = (/** @type {Upload | undefined} */ file, /** @type {Column} */ { name }) =>
    file?.columns.some((column) => column.name.toLowerCase() === name.toLowerCase());
  const isData = (/** @type {Column} */ { name }) => !BOOKKEEPING.test(name);
  const input = (/** @type {Column} */ column) => (column.range ? "real" : "categorical");
  const numeric = results?.columns.filter((column) => column.range && isData(column)) ?? [];
  const outcome = numeric.findLast((column) => !has(pool, column)) ?? numeric.at(-1);
  const pooled = (pool?.columns ?? []).map((column) => {
    const isOutcome = column.name.toLowerCase() === outcome?.name.toLowerCase();
    const isInput = isData(column) && (!results || has(results, column));
    return new Variable(isOutcome ? "maximize" : isInput ? input(column) : "ignore", column, true);
  });
  const others = (results?.columns ?? [])
    .filter((column) => !has(pool, column))
    .map((column) => {
      const isInput = !pool && isData(column) && (column.range || column.levels?.length);
      return new Variable(
        column === outcome ? "maximize" : isInput ? input(column) : "ignore",
        column,
      );
    });
  const typed = (results ? [] : pool ? ["maximize"] : ["real", "real", "maximize"]).map(
    (role) => new Variable(role),
  );
  return [...pooled, ...others, ...typed];
}

/** @param {Variable[]} variables @param {boolean} hasPool */
function describeStudy(variables, hasPool) {
  const those = (/** @type {string[]} */ ...roles) =>
    variables.filter((it) => roles.includes(it.role.value));
  const names = (/** @type {string} */ role) =>
    those(role)
      .filter((it) => it.isPooled)
      .map((it) => it.readName());
  const stray = those(...INPUTS).find((it) => hasPool && !it.isPooled);
  if (stray)
    throw new FieldMistake("With a pool, every input must be one of its columns.", stray.role);
  const inputs = hasPool
    ? { pool: { path: "", categorical: names("categorical"), ignore: names("ignore") } }
    : { parameters: those(...INPUTS).map((it) => it.readParameter()) };
  const objectives = those("maximize", "minimize").map((it) => ({
    name: it.readName(),
    goal: it.role.value,
  }));
  if (objectives.length === 0) {
    throw new FieldMistake("Choose an outcome to maximise or minimise.", byId("add-outcome"));
  }
  return {
    ...inputs,
    objectives,
    constraints: those("constraint").map((it) => it.readConstraint()),
  };
}

/** @param {() => Promise<void>} refresh */
export function startSetup(refresh) {
  const [part, button] = [byId("setup"), byId("create")];
  const form = new SettingsForm(byId("first-settings"), async () => {});
  /** @type {{ results?: Upload, pool?: Upload }} */
  const files = {};
  /** @type {Variable[]} */
  let variables = [];

  const show = (/** @type {Variable[]} */ next) => {
    variables = next;
    for (const variable of variables.filter(({ row }) => row.cells.length < 4)) {
      const remove = linkButton("remove", () => show(variables.filter((it) => it !== variable)));
      variable.row.append(element("td", {}, variable.column ? "" : remove));
    }
    byId("columns", HTMLTableElement).tBodies[0].replaceChildren(
      ...variables.map(({ row }) => row),
    );
    byId("add-input").hidden = Boolean(files.pool || files.results);
    byId("add-outcome").hidden = Boolean(files.results);
  };
  show(guessVariables());
  byId("add-input").onclick = () => show([...variables, new Variable("real")]);
  byId("add-outcome").onclick = () => show([...variables, new Variable("maximize")]);

  for (const kind of /** @type {const} */ (["results", "pool"])) {
    const [input, note] = [byId(`${kind}-file`, HTMLInputElement), byId(`${kind}-note`)];
    input.onchange = () =>
      attempt(note.parentElement ?? part, note, async () => {
        const { file, rows, columns } = await upload(`upload_${kind}`, input);
        files[kind] = { rows, columns };
        note.textContent = `${file}: ${count(rows, "row")}`;
        show(guessVariables(files.results, files.pool));
      });
  }

  const create = async () => {
    const study = { ...describeStudy(variables, Boolean(files.pool)), ...form.settings };
    await call("create", { study, results: Boolean(files.results) });
    await refresh();
  };
  button.onclick = () =>
    attempt(part, button, create, ({ field }) =>
      variables.findLast(({ name }) => name.value.trim() === field)?.control(),
    );
}
