// The choices of purpose, diversity, strategy, kernel and acquisition.

import { attempt, element, readNumber, select } from "./dom.js";

/**
 * A menu that sets one part of the study. An empty value leaves the part to its default.
 * @typedef {{ label: string, part: string, options: [string, string][] }} Menu
 */

/** @type {Menu[]} */
const MENUS = [
  {
    label: "Aim",
    part: "strategy",
    options: [
      ["", "Optimise: find the best"],
      ["explore", "Learn: predict well everywhere"],
      ["standard", "Optimise with one plain model"],
      ["knowledge_gradient", "Optimise by knowledge gradient"],
      ["trust_region", "Optimise near the best (trust region)"],
      ["dsa", "Optimise a few inputs at a time (DSA)"],
      ["line", "Optimise along lines"],
      ["safe", "Optimise without breaking a limit"],
    ],
  },
  {
    label: "Diversity",
    part: "batch",
    options: [
      ["", "Automatic"],
      ["top", "None: just the top scores"],
      ["ranked", "Balance score and distance"],
    ],
  },
  {
    label: "Kernel",
    part: "kernel",
    options: [
      ["", "Automatic"],
      ["matern52", "Matérn 5/2"],
      ["matern32", "Matérn 3/2"],
      ["matern12", "Matérn 1/2"],
      ["squared_exponential", "Squared exponential"],
      ["rational_quadratic", "Rational quadratic"],
      ["linear", "Linear"],
    ],
  },
  {
    label: "Acquisition",
    part: "acquisition",
    options: [
      ["", "Automatic"],
      ["ei", "Expected improvement"],
      ["pi", "Probability of improvement"],
      ["ucb", "Upper confidence bound"],
      ["thompson", "Thompson sampling"],
      ["variance", "Largest uncertainty"],
    ],
  },
];
/** The kinds that a study file may spell out, though they are the defaults. */
const DEFAULTS = ["auto", "conditioned"];

export class SettingsForm {
  /** @type {Settings} */
  settings = {};
  /** @type {Map<string, HTMLSelectElement>} */
  #menus = new Map();
  #distance = element("input", { className: "number", inputMode: "decimal", placeholder: "0" });

  /** @param {HTMLElement} part @param {(changes: Settings) => Promise<unknown>} apply */
  constructor(part, apply) {
    /** @param {HTMLElement} control @param {() => Settings} read */
    const onChange = (control, read) => {
      control.onchange = async () => {
        await attempt(part, control, async () => {
          const changes = read();
          await apply(changes);
          this.settings = { ...this.settings, ...changes };
        });
        // A choice that was refused is taken back.
        this.show(this.settings);
      };
    };
    for (const { label, part: name, options } of MENUS) {
      const menu = select(label, options);
      onChange(menu, () => {
        if (name === "batch") return this.#batch();
        return { [name]: menu.value ? { kind: menu.value } : null };
      });
      this.#menus.set(name, menu);
      part.append(element("label", {}, label, menu));
    }
    onChange(this.#distance, () => this.#batch());
    const title = "The least distance between picks: 1 is one input's whole range, or one category";
    part.children[1].after(element("label", { title }, "Least distance", this.#distance));
  }

  /** @returns {Settings} */
  #batch() {
    const kind = this.#menus.get("batch")?.value || "conditioned";
    const min_distance = this.#distance.value.trim() ? readNumber(this.#distance) : 0;
    return { batch: kind === "conditioned" && min_distance === 0 ? null : { kind, min_distance } };
  }

  /** @param {Settings} settings */
  show(settings) {
    this.settings = settings;
    for (const [name, menu] of this.#menus) {
      const written = String(settings[name]?.kind ?? "");
      const kind = DEFAULTS.includes(written) ? "" : written;
      if (![...menu.options].some(({ value }) => value === kind)) menu.add(new Option(kind, kind));
      menu.value = kind;
    }
    if (document.activeElement === this.#distance) return;
    this.#distance.value = String(settings.batch?.min_distance || "");
  }
}
