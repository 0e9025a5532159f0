// What the model believes, and how far it can be trusted.

import { call } from "./api.js";
import { Answered, Button, Card, Field, Figure, Mistakes, Settings, Status } from "./controls.js";
import { bind, setRow } from "./drafts.js";
import { useAction, useAnswer } from "./hooks.js";
import * as plots from "./plots.js";
import { html, percent, rounded } from "./view.js";

/** A slice is at least this many pixels wide. */
const SLICE = 280;

/** @param {Shared} shared */
export function Model(shared) {
  const { outcomes, finished } = shared.study;
  const row = bind("options", "model", { outcome: outcomes[0] }, []);
  const outcome = outcomes.includes(row.get("outcome")) ? row.get("outcome") : outcomes[0];
  if (finished === 0) return html`<p class="empty">The model appears with the first results.</p>`;
  return html`
    ${
      outcomes.length > 1 &&
      html`<div class="bar wide">
        <${Field}
          row=${{ ...row, get: () => outcome }}
          field="outcome"
          label="Outcome"
          options=${outcomes.map((it) => [it, it])}
        />
      </div>`
    }
    <${Query} ...${shared} outcome=${outcome} />
    <${Importances} ...${shared} outcome=${outcome} />
    <${Quality} ...${shared} outcome=${outcome} />
  `;
}

/** @param {Shared & { outcome: string }} props */
function Query({ study, version, refresh, outcome }) {
  const finding = useAction(refresh);
  const start = study.example?.fields ?? {};
  const typed = bind("options", "query", start, []);
  const settings = study.columns.filter(({ kind }) => kind === "setting");
  const at = Object.fromEntries(settings.map(({ field }) => [field, typed.get(field)]));
  /** @type {Answer<Predictions>} */
  const prediction = useAnswer("predict", at, version, { slow: true });
  /** @type {Answer<Slice[]>} */
  const slices = useAnswer("slices", prediction.mistake ? null : { at, outcome }, version, {
    slow: true,
  });
  const mistakes = prediction.mistake ? [prediction.mistake] : [];
  const recommend = () =>
    finding.run(async () => setRow("options", "query", await call("recommend")));
  const tools = html`<${Status} of=${finding} doing="Searching…" />
    <${Button} act=${() => typed.set(null)}>Go to the best result<//>
    <${Button} act=${recommend} busy=${finding.busy}>Go to the model's optimum<//>`;
  const draw = (/** @type {Slice[]} */ all) => (/** @type {number} */ width) => {
    const shown = all.filter(({ points }) => points.length > 1);
    const across = Math.max(1, Math.min(shown.length, Math.floor(width / SLICE)));
    return plots.slices(shown, Math.floor(width / across) - 1);
  };
  return html`<${Card}
    wide
    title="Ask the model"
    about="The prediction at any settings, and how ${outcome} changes along each input. Orange shows where a trial is worth most."
    tools=${tools}
    busy=${prediction.busy || slices.busy}
  >
    <div class="fields"><${Settings} columns=${settings} row=${{ ...typed, mistakes }} /></div>
    <${Mistakes} mistakes=${[...mistakes, ...finding.mistakes]} />
    ${
      !prediction.mistake &&
      html`${prediction.data && html`<${Prediction} ...${prediction.data} />`}
        <${Answered}
          answer=${slices}
          show=${(/** @type {Slice[]} */ all) => html`<${Figure} of=${[all]} draw=${draw(all)} />`}
        />`
    }
  <//>`;
}

/** @param {Predictions} predictions */
function Prediction({ mean, sd, low, high, success }) {
  const figure = (/** @type {string} */ name) => {
    const [value, from, to] = [mean, low, high].map((it) => rounded(it[name][0], sd[name][0]));
    return html`<p>
      ${name} <b>${value}</b> ${sd[name][0] > 0 && html`<small>95% from ${from} to ${to}</small>`}
    </p>`;
  };
  const risk = success && 1 - success[0];
  return html`<div id="prediction" role="status">
    ${Object.keys(mean).map(figure)}
    ${risk !== undefined && html`<p class=${risk > 0.2 ? "risky" : ""}>Chance of failing <b>${percent(risk)}</b></p>`}
  </div>`;
}

/** @param {Shared & { outcome: string }} props */
function Importances({ version, outcome }) {
  const answer = useAnswer("importances", { outcome }, version, { slow: true });
  const show = (/** @type {[string, number][]} */ shares) =>
    html`<${Figure}
      of=${[shares]}
      draw=${(/** @type {number} */ width) => [plots.importances(shares, width)]}
    />`;
  const about = `How much each one moves ${outcome}, according to the model.`;
  return html`<${Card} title="Which inputs matter?" about=${about} busy=${answer.busy}>
    <${Answered} answer=${answer} show=${show} />
  <//>`;
}

/** @param {Shared & { outcome: string }} props */
function Quality({ version, outcome }) {
  const answer = useAnswer("quality", { outcome }, version, { slow: true });
  const show = (/** @type {Validation} */ it) =>
    html`<${Figure}
        of=${[it]}
        draw=${(/** @type {number} */ width) => [plots.parity(it, outcome, width)]}
      />
      <p class="caption">
        r² ${it.r2?.toFixed(2) ?? "unknown"} · typical error ${rounded(it.rmse, it.rmse)} ·
        ${percent(it.coverage)} fall in their 95% interval
      </p>`;
  const about = "Each result, predicted without it. Distrust the model while r² is low.";
  return html`<${Card} title="How good is the model?" about=${about} busy=${answer.busy}>
    <${Answered} answer=${answer} show=${show} />
  <//>`;
}
