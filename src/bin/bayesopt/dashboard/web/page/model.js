// What the model believes: its plots, and its prediction at any point.

import { call, Mistake } from "./api.js";
import { attempt, byId, count, element, parameterField, short } from "./dom.js";
import * as plots from "./plots.js";

/**
 * Fills a figure, or says why it cannot be drawn yet.
 * @param {string} id
 * @param {(width: number) => Promise<(Node | string)[]>} draw
 */
async function fill(id, draw) {
  const figure = byId(id);
  try {
    figure.replaceChildren(...(await draw(figure.clientWidth)));
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    figure.replaceChildren(element("p", { className: "empty" }, error.message));
  }
}

/** Offers these names, and keeps the choice if it is still among them.
 * @param {HTMLSelectElement} control @param {string[]} names @param {number} [initial] */
function offer(control, names, initial = 0) {
  if (JSON.stringify([...control.options].map(({ value }) => value)) === JSON.stringify(names))
    return;
  control.replaceChildren(...names.map((name) => new Option(name, name)));
  control.selectedIndex = Math.min(initial, names.length - 1);
}

export class ModelView {
  /** @type {Overview | undefined} */
  #study;
  /** The point that the user asked about; until then, the best result. @type {Point | undefined} */
  #asked;
  /** @type {Map<string, ReturnType<typeof parameterField>>} */
  #fields = new Map();
  #fieldsFor = "";
  #isDrawing = false;
  #isStale = false;
  #outcome = byId("outcome", HTMLSelectElement);
  #pair = [byId("across", HTMLSelectElement), byId("up", HTMLSelectElement)];

  /** @param {() => Promise<void>} refresh */
  constructor(refresh) {
    this.refresh = refresh;
    for (const control of [this.#outcome, ...this.#pair]) control.onchange = () => this.show();
    const form = byId("query");
    const predict = async () => {
      const point = Object.fromEntries([...this.#fields].map(([name, it]) => [name, it.read()]));
      await call("predict", { params: point });
      this.#asked = point;
      await this.#drawAtPoint();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(
        form,
        byId("predict"),
        predict,
        ({ field }) => this.#fields.get(field ?? "")?.control,
      );
    };
    byId("at-best").onclick = () => {
      [this.#asked, this.#fieldsFor] = [undefined, ""];
      this.#drawAtPoint();
    };
  }

  /** Draws one update at a time, skipping to the latest. @param {Overview} [study] */
  async show(study = this.#study) {
    if (!study) return;
    [this.#study, this.#isStale] = [study, true];
    this.#drawResults(study);
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    byId("plots").ariaBusy = "true";
    try {
      while (this.#isStale) {
        this.#isStale = false;
        await this.#drawModel(this.#study);
      }
    } finally {
      this.#isDrawing = false;
      byId("plots").ariaBusy = null;
    }
  }

  /** @param {Overview} study */
  #drawResults(study) {
    const objectives = study.objectives.map(({ name }) => name);
    byId("objective").textContent = objectives[0];
    offer(this.#outcome, study.outcomes);
    this.#pair.forEach((control, index) => offer(control, objectives, index));
    byId("outcome-choice").hidden = study.outcomes.length < 2;
    byId("pair").hidden = objectives.length < 3;
    byId("pareto-card").hidden = objectives.length < 2;
    byId("map-card").hidden = study.poolRows === null;
    const ifAny = (/** @type {() => Node} */ draw) => {
      if (study.trials.some(({ status }) => status === "complete")) return [draw()];
      throw new Mistake("This appears with the first results.");
    };
    fill("progress", async (width) => ifAny(() => plots.progress(study, width)));
    if (objectives.length < 2) return;
    const pair = this.#pair.map(({ value }) => value);
    fill("pareto", async (width) => ifAny(() => plots.pareto(study, pair, width)));
  }

  /** @param {Overview} study */
  async #drawModel(study) {
    const outcome = this.#outcome.value;
    if (study.poolRows !== null) await fill("map", (width) => this.#map(study, width));
    await fill("importances", async (width) => [
      plots.importances(await call("importances"), width),
    ]);
    await this.#drawAtPoint();
    await fill("quality", async (width) => {
      /** @type {Quality} */
      const quality = await call("quality", { outcome });
      const summary =
        `r² ${quality.r2.toFixed(2)} · typical error ${short(Number(quality.rmse.toPrecision(2)))} · ` +
        `${Math.round(100 * quality.coverage)}% fall in their 95% interval`;
      return [plots.parity(quality, outcome, width), element("figcaption", {}, summary)];
    });
  }

  /** @param {Overview} study @param {number} width */
  async #map({ poolRows }, width) {
    /** @type {PoolMap} */
    const map = await call("map");
    const choose = (/** @type {MapPoint} */ { state, row, trial }) =>
      attempt(byId("map-card"), byId("map"), async () => {
        if (state === "tried") return;
        await (state === "open" ? call("pick", { row }) : call("withdraw", { id: trial }));
        await this.refresh();
      });
    const sample = `The best and a sample: ${count(map.points.length, "row")} in all.`;
    const note = map.points.length < (poolRows ?? 0) ? [element("figcaption", {}, sample)] : [];
    return [plots.pool(map, width, choose), ...note];
  }

  async #drawAtPoint() {
    if (!this.#study) return;
    const { trials, best, parameters } = this.#study;
    const columns = JSON.stringify(parameters);
    if (!this.#fieldsFor.startsWith(columns)) this.#asked = undefined;
    const fallback = trials[best ?? -1] ?? trials.find(({ status }) => status === "complete");
    const params = this.#asked ?? fallback?.params;
    const [form, key] = [byId("query"), columns + JSON.stringify(params)];
    form.hidden = !params;
    if (key !== this.#fieldsFor && !byId("point").contains(document.activeElement)) {
      this.#fieldsFor = key;
      this.#fields = new Map(
        parameters.map((it) => [it.name, parameterField(it, params?.[it.name])]),
      );
      const labels = [...this.#fields].map(([name, it]) => element("label", {}, name, it.control));
      byId("point").replaceChildren(...labels);
    }
    await fill("slices", async (width) => {
      if (!params) throw new Mistake("This appears with the first results.");
      /** @type {[{ name: string, mean: number, sd: number }[], Slice[]]} */
      const [predictions, slices] = await Promise.all([
        call("predict", { params }),
        call("slices", { params, outcome: this.#outcome.value }),
      ]);
      const lines = predictions.map(({ name, mean, sd }) => {
        return `${name} ${short(mean)} ± ${short(Number((plots.Z95 * sd).toPrecision(2)))}`;
      });
      byId("prediction").textContent = `Predicted ${lines.join(", ")} (95%)`;
      const across = Math.max(1, Math.min(slices.length, Math.floor(width / 280)));
      const [domain, each] = [plots.sliceDomain(slices), Math.floor(width / across) - 1];
      return slices
        .filter(({ points }) => points.length > 1)
        .map((it) => plots.slice(it, params[it.parameter.name], domain, each));
    });
  }
}
