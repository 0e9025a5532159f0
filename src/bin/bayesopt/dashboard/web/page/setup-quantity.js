// One row of the set-up: an input, an outcome, or another column of a sheet.

import { Button, Field, Mistakes } from "./controls.js";
import { Attachment } from "./setup-sheet.js";
import { count, html, useState } from "./view.js";

const ROLES = [
  ["input", "Input"],
  ["outcome", "Outcome"],
  ["note", "Note"],
];
/** Roles that only an uploaded column can be given. */
const COLUMN_ROLES = [
  ["deviation", "Noise (SD)"],
  ["label", "Id of the row"],
  ["cost", "Cost of the trial"],
];
const TYPES = [
  ["real", "Number"],
  ["integer", "Whole number"],
  ["categorical", "Category"],
  ["ordinal", "Ordered list"],
];
const GOALS = [
  ["maximize", "Maximise"],
  ["minimize", "Minimise"],
  ["target", "Hit a target"],
  ["limit", "Keep within limits"],
];
/** The fields under "More". */
const MORE = {
  input: ["step", "log", "per_batch", "when", "earlier", "file", "file_name"],
  outcome: ["noise", "least", "most", "formula", "weight", "reference"],
};

/** @param {{ form: Form, described: Described }} props */
export function Quantity({ form, described }) {
  const { review } = form;
  const row = form.row(described.key);
  const [role, type, goal] = ["role", "type", "goal"].map(row.get);
  const isColumn = !review.exists && (described.in_results ?? described.in_pool) !== null;
  const isAdded = described.key.startsWith("quantity:+");
  // The pool's file names its columns, and the sheets name their notes.
  const isFixed = !isAdded && (role === "input" ? review.fromPool : role !== "outcome");
  const extra =
    role === "outcome" ? MORE.outcome : role === "input" && !review.fromPool ? MORE.input : [];
  const [isOpened, setOpened] = useState(extra.some(row.get));
  const isOpen =
    extra.length > 0 && (isOpened || row.mistakes.some((it) => extra.includes(it.field ?? "")));
  if (row.mistakes.length > 0 && isOpen && !isOpened) setOpened(true);

  /** @param {string} field @param {string} label @param {Partial<InputProps> & { hint?: string }} [props] */
  const field = (field, label, props = { kind: "number" }) =>
    html`<${Field} key=${field} ...${{ row, field, label }} ...${props} />`;
  const isList = type === "categorical" || type === "ordinal";
  const input = () => {
    if (review.fromPool) {
      const asked = { ...row, get: () => (type === "categorical" ? type : "real") };
      return field("type", "Type", { row: asked, options: [TYPES[0], TYPES[2]] });
    }
    const hint =
      described.levels.length > 0
        ? `${count(described.levels.length, "level")}: ${described.levels.slice(0, 30).join(" · ")}`
        : "";
    return [
      field("type", "Type", { options: TYPES }),
      isList
        ? field("levels", "Levels", {
            kind: "lines",
            placeholder: "water, ethanol, 1,4-dioxane",
            hint,
          })
        : [field("low", "Low"), field("high", "High")],
    ];
  };
  const optional = /** @type {const} */ ({ kind: "number", placeholder: "no limit" });
  const outcome = () => [
    field("goal", "Goal", { options: GOALS }),
    goal === "target" && field("value", "Target"),
    field("min", "At least", optional),
    field("max", "At most", optional),
  ];
  const deviation = () => {
    const outcomes = form
      .rowsOf("quantity")
      .map(({ key }) => form.row(key))
      .filter((it) => it.get("role") === "outcome");
    return field("of", "Of", { options: outcomes.map((it) => [it.get("name"), it.get("name")]) });
  };
  const moreOfInput = () => [
    type === "real" && field("step", "In steps of", { kind: "number", placeholder: "any" }),
    !isList && field("log", "Logarithmic scale", { kind: "tick" }),
    field("per_batch", "One value for a whole batch", { kind: "tick" }),
    review.hasTrials && field("earlier", "Value in earlier trials", { kind: "number" }),
    field("when", "Only when", { kind: "lines", placeholder: "solvent = water, ethanol" }),
    type === "categorical" &&
      html`<div class="field">
        <span>Descriptors: a sheet with a row of numbers for each level</span>
        <${Attachment}
          row=${row}
          label="Descriptors"
          remove=${() => row.set({ file: "", file_name: "" })}
        />
      </div>`,
  ];
  const moreOfOutcome = () => [
    field("noise", "Noise (SD)", { kind: "number", placeholder: "learnt" }),
    field("least", "Never below"),
    field("most", "Never above"),
    goal !== "limit" && [
      field("weight", "Weight", { kind: "number", placeholder: "1" }),
      field("reference", "Worst of interest"),
    ],
    field("formula", "Computed, not measured, as", { kind: "lines", placeholder: "2 * a + 5 * b" }),
  ];

  const sources = [
    described.in_results !== null && "results",
    described.in_pool !== null && "pool",
  ];
  const alias =
    described.in_results !== null && described.in_results !== row.get("name")
      ? `“${described.in_results}” in`
      : "In";
  return html`<div
    class="quantity ${role}"
    role="group"
    aria-label=${row.get("name") || `New ${role}`}
  >
    <div class="fields">
      ${field("name", "Name", { readOnly: review.exists && isFixed })}
      ${field("role", "Role", { options: isColumn ? [...ROLES, ...COLUMN_ROLES] : role === "label" ? [COLUMN_ROLES[1]] : ROLES })}
      ${role === "input" && input()} ${role === "outcome" && outcome()}
      ${role === "deviation" && deviation()}
      <span class="tools">
        ${
          extra.length > 0 &&
          html`<button
            type="button"
            class="link"
            aria-expanded=${isOpen}
            onClick=${() => setOpened(!isOpen)}
          >
            ${isOpen ? "Less" : "More"}
          </button>`
        }
        ${(isAdded || !(review.exists || isColumn)) && html`<${Button} kind="link" act=${() => form.remove(row.key)}>Remove<//>`}
      </span>
    </div>
    ${described.seen && html`<p class="seen">${alias} the ${sources.filter(Boolean).join(" and the ")}: ${described.seen}</p>`}
    ${isOpen && html`<div class="fields more">${role === "input" ? moreOfInput() : moreOfOutcome()}</div>`}
    <${Mistakes} mistakes=${row.mistakes} answer=${row.set} />
  </div>`;
}
