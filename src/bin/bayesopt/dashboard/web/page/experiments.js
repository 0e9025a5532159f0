// The view for each round: what to do next, how it is going, and every result.

import { Batch } from "./batch.js";
import { Card, Figure } from "./controls.js";
import * as plots from "./plots.js";
import { Pool } from "./pool.js";
import { Results } from "./results.js";
import { Run } from "./run.js";
import { heading, html, useState } from "./view.js";

/** @param {Shared} shared */
export function Experiments(shared) {
  const { study, pulse } = shared;
  return html`
    ${(pulse.run.command || pulse.run.live) && html`<${Run} ...${shared} />`}
    <${Batch} ...${shared} />
    ${study.finished > 0 && html`<${Best} study=${study} />`}
    ${study.finished > 0 && study.objectives.length > 1 && html`<${Front} study=${study} />`}
    ${
      study.curves.length > 0 &&
      html`<${Card}
        title="Curves"
        about="The latest trials, step by step. Grey ones were stopped early."
      >
        <${Figure}
          of=${[study]}
          draw=${(/** @type {number} */ width) => [plots.curves(study, width)]}
        />
      <//>`
    }
    ${study.poolRows !== null && html`<${Pool} ...${shared} />`}
    <${Results} ...${shared} />
  `;
}

/** @param {{ study: Overview }} props */
function Best({ study }) {
  const { best, columns } = study;
  const shown = columns.filter(({ kind, field }) => kind === "setting" && best?.fields[field]);
  const settings = shown.map((it) => `${heading(it)} ${best?.fields[it.field]}`).join(" · ");
  const about = best
    ? `${best.label ?? `Trial ${best.id}`}${study.objectives.length > 1 ? ", the best compromise" : ""}: ${settings}`
    : "No result is complete and within the limits yet.";
  return html`<${Card} title="Best so far" about=${about}>
    <${Figure}
      of=${[study]}
      draw=${(/** @type {number} */ width) => [plots.progress(study, width)]}
    />
  <//>`;
}

/** @param {{ study: Overview }} props */
function Front({ study }) {
  const [chosen, setPair] = useState([0, 1]);
  const pair = chosen.map((index) => Math.min(index, study.objectives.length - 1));
  const menu = (/** @type {string} */ label, /** @type {number} */ side) =>
    html`<select
      aria-label=${label}
      value=${pair[side]}
      onChange=${(/** @type {{ currentTarget: HTMLSelectElement }} */ { currentTarget }) =>
        setPair(pair.with(side, currentTarget.selectedIndex))}
    >
      ${study.objectives.map(({ name }, index) => html`<option value=${index}>${name}</option>`)}
    </select>`;
  return html`<${Card}
    title="Best trade-offs"
    about="No other result beats a blue one in every objective."
    tools=${study.objectives.length > 2 && ["Across", "Up"].map(menu)}
  >
    <${Figure}
      of=${[study, ...pair]}
      draw=${(/** @type {number} */ width) => [plots.front(study, pair, width)]}
    />
  <//>`;
}
