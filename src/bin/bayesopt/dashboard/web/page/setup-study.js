// The settings of the study as a whole.

import { Button, Field, Mistakes } from "./controls.js";
import { Attachment } from "./setup-sheet.js";
import { html, useState } from "./view.js";

/** Each part's menu: its field, its caption and its kinds. An empty kind is the default. @type {[string, string, string[][]][]} */
const MENUS = [
  [
    "strategy",
    "Aim",
    [
      ["", "Optimise: find the best"],
      ["explore", "Learn: predict well everywhere"],
      ["standard", "Optimise with one plain model"],
      ["knowledge_gradient", "Optimise by knowledge gradient"],
      ["trust_region", "Optimise near the best (trust region)"],
      ["dsa", "Optimise a few inputs at a time (DSA)"],
      ["line", "Optimise along lines"],
      ["safe", "Optimise without breaking a limit"],
    ],
  ],
  [
    "kernel",
    "Kernel",
    [
      ["", "Automatic"],
      ["matern52", "Matérn 5/2"],
      ["matern32", "Matérn 3/2"],
      ["matern12", "Matérn 1/2"],
      ["squared_exponential", "Squared exponential"],
      ["rational_quadratic", "Rational quadratic"],
      ["linear", "Linear"],
    ],
  ],
  [
    "acquisition",
    "Acquisition",
    [
      ["", "Automatic"],
      ["ei", "Expected improvement"],
      ["pi", "Probability of improvement"],
      ["ucb", "Upper confidence bound"],
      ["thompson", "Thompson sampling"],
      ["variance", "Largest uncertainty"],
    ],
  ],
  [
    "batch",
    "Diversity",
    [
      ["", "Automatic"],
      ["top", "None: just the top scores"],
      ["ranked", "Balance score and distance"],
    ],
  ],
];

/**
 * A card that is folded while none of its `fields` of the study, and no row of its `kinds`, is in use.
 * @param {{ form: Form, title: string, about: string, fields: string[], kinds?: string[], children: unknown }} props
 */
function Section({ form, title, about, fields, kinds = [], children }) {
  const row = form.row("study");
  const mistakes = row.mistakes.filter(({ field }) => fields.includes(field ?? ""));
  const rows = kinds.flatMap(form.rowsOf).map(({ key }) => form.row(key));
  const [isOpen, setOpen] = useState(fields.some(row.get) || rows.length > 0);
  const isAtFault = mistakes.length > 0 || rows.some((it) => it.mistakes.length > 0);
  return html`<section aria-label=${title}>
    <details
      open=${isOpen || isAtFault}
      onToggle=${(/** @type {{ currentTarget: HTMLDetailsElement }} */ event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <h2>${title}</h2>
        <span class="about">${about}</span>
      </summary>
      ${children}
      <${Mistakes} mistakes=${mistakes} answer=${row.set} />
    </details>
  </section>`;
}

/** @param {{ form: Form, kind: string, title: string, fill: (row: Row) => unknown }} props */
function Rows({ form, kind, title, fill }) {
  return form.rowsOf(kind).map(({ key }) => {
    const row = form.row(key);
    return html`<div key=${key} class="quantity" role="group" aria-label=${title}>
      <div class="fields">
        ${fill(row)}
        <span class="tools"><${Button} kind="link" act=${() => form.remove(key)}>Remove<//></span>
      </div>
      <${Mistakes} mistakes=${row.mistakes} />
    </div>`;
  });
}

/** @param {{ form: Form }} props */
export function Limits({ form }) {
  const sum = (/** @type {Row} */ row) => html`
    <${Field}
      row=${row}
      field="terms"
      label="The total of"
      kind="lines"
      placeholder="a, b, 2 * c"
    />
    <${Field} row=${row} field="min" label="Is at least" kind="number" />
    <${Field} row=${row} field="max" label="Is at most" kind="number" />
  `;
  const few = (/** @type {Row} */ row) => html`
    <${Field}
      row=${row}
      field="terms"
      label="Of the ingredients"
      kind="lines"
      placeholder="a, b, c, d"
    />
    <${Field} row=${row} field="max" label="Use at most" kind="number" />
    <${Field} row=${row} field="least" label="Each at least" kind="number" />
  `;
  return html`<${Section}
    form=${form}
    title="Limits on the inputs"
    about="Rules, totals of mixtures, and few ingredients at a time"
    fields=${["rules"]}
    kinds=${["sum", "cardinality"]}
  >
    <${Rows} form=${form} kind="sum" title="Total" fill=${sum} />
    <${Rows} form=${form} kind="cardinality" title="Ingredients" fill=${few} />
    <div class="bar foot">
      <${Button} act=${() => form.add("sum", {})}>Add a total<//>
      <${Button} act=${() => form.add("cardinality", {})}>Limit the number of ingredients<//>
    </div>
    <div class="fields">
      <${Field}
        row=${form.row("study")}
        field="rules"
        label="Rules"
        kind="lines"
        placeholder=${'solvent != "DCM" || heat <= 39'}
        hint=${"One a line; each holds for every suggestion. || is “or”, && is “and”, and != is “is not”. Put a name with spaces between backticks: `Temp (°C)` <= 80."}
      />
    </div>
  <//>`;
}

/** @param {{ form: Form }} props */
export function Evidence({ form }) {
  const row = form.row("study");
  const inputs = form
    .rowsOf("quantity")
    .map(({ key }) => form.row(key))
    .filter((it) => it.get("role") === "input" && it.get("name"));
  const earlier = (/** @type {Row} */ row) =>
    html`<${Attachment} row=${row} label="Earlier study" accept=",.json" />`;
  return html`<${Section}
    form=${form}
    title="Cheaper evidence"
    about="Earlier studies, curves that can be stopped, rough trials and a budget"
    fields=${["steps", "fidelity", "fidelity_target", "cost_budget", "weigh_costs"]}
    kinds=${["related"]}
  >
    <${Rows} form=${form} kind="related" title="Earlier study" fill=${earlier} />
    <div class="bar foot">
      <${Button} act=${() => form.add("related", {})}>Add an earlier study<//>
      <span class="about"
        >A sheet or a saved model of a similar problem. It guides, and never counts as
        results.</span
      >
    </div>
    <div class="fields">
      <${Field}
        row=${row}
        field="steps"
        label="Steps in a trial's curve"
        kind="number"
        placeholder="no curve"
      />
      <${Field}
        row=${row}
        field="fidelity"
        label="Input that trades cost for accuracy"
        options=${[["", "None"], ...inputs.map((it) => [it.get("name"), it.get("name")])]}
      />
      ${row.get("fidelity") && html`<${Field} row=${row} field="fidelity_target" label="Results count at" kind="number" />`}
    </div>
    <div class="fields">
      <${Field}
        row=${row}
        field="cost_budget"
        label="Budget for all trials"
        kind="number"
        placeholder="no limit"
      />
      <${Field} row=${row} field="weigh_costs" label="Prefer trials that cost less" kind="tick" />
    </div>
  <//>`;
}

/** @param {{ form: Form }} props */
export function Method({ form }) {
  const row = form.row("study");
  return html`<${Section}
    form=${form}
    title="Method"
    about="The aim, and how a batch is chosen. The defaults suit most studies"
    fields=${[...MENUS.map(([field]) => field), "min_distance", "replicates"]}
  >
    <div class="fields">
      ${MENUS.map(([field, label, options]) => html`<${Field} ...${{ row, field, label, options }} />`)}
      <${Field}
        row=${row}
        field="min_distance"
        label="Least distance"
        kind="number"
        placeholder="0"
        title="Between picks: 1 is one input's whole range, or one different category"
      />
      <${Field} row=${row} field="replicates" label="May suggest a repeat" kind="tick" />
    </div>
  <//>`;
}
