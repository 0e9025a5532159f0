// The map of the pool, from which rows can be put into the batch.

import { call } from "./api.js";
import { Answered, Button, Card, Figure, Mistakes } from "./controls.js";
import { useAction, useAnswer } from "./hooks.js";
import * as plots from "./plots.js";
import { html } from "./view.js";

/** How many rows are offered without the map, as for a keyboard. */
const LISTED = 10;

/** @param {Shared} shared */
export function Pool({ study, version, refresh }) {
  /** @type {Answer<PoolMap>} */
  const answer = useAnswer("map", {}, version, { slow: true });
  const action = useAction(refresh);
  const choose = (/** @type {MapPoint} */ { state, row, id, version }) =>
    state !== "tried" &&
    action.run(() =>
      state === "open" ? call("pick", { row }) : call("withdraw", { id, version }),
    );
  const about = html`Click a dot to add it to the batch.
    <span class="legend">less <i class="ramp" /> more promising</span>
    <span class="legend"><i class="chosen" /> in the batch</span>
    <span class="legend">× done</span>`;
  const show = (/** @type {PoolMap} */ map) => {
    const open = map.points.filter(({ state }) => state === "open");
    const best = open.toSorted((a, b) => (b.rank ?? 0) - (a.rank ?? 0)).slice(0, LISTED);
    const isSample = map.points.length < (study.poolRows ?? 0);
    return html`<${Figure}
        of=${[map]}
        draw=${(/** @type {number} */ width) => [plots.pool(map, width, choose)]}
      />
      <details>
        <summary>
          ${isSample && "The map shows a sample and the best. "}List the most promising
        </summary>
        ${best.map(
          (it) =>
            html`<p key=${it.row}>
              <${Button} kind="link" label="Add row ${it.row}" act=${() => choose(it)}>Add<//>
              ${it.label ?? Object.values(it.params).join(" · ")}
            </p>`,
        )}
      </details>`;
  };
  return html`<${Card} title="The pool" about=${about} busy=${answer.busy || action.busy}>
    <${Answered} answer=${answer} show=${show} />
    <${Mistakes} mistakes=${action.mistakes} />
  <//>`;
}
