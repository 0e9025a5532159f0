// Copies the locked releases of the page's libraries into `vendor`, or with --check compares them.

import { readFileSync, writeFileSync } from "node:fs";

const read = (/** @type {string} */ path) => readFileSync(`node_modules/${path}`, "utf8");
// A browser finds modules by their paths, and the source maps are left out.
const module = (/** @type {string} */ path) =>
  read(path)
    .replace('from"preact"', 'from"./preact.js"')
    .replace(/\/\/# sourceMappingURL.*\n?/, "");
const licence = (/** @type {string} */ name) => `${name}\n\n${read(`${name}/LICENSE`)}`;

const FILES = {
  "d3.min.js": read("d3/dist/d3.min.js"),
  "plot.umd.min.js": read("@observablehq/plot/dist/plot.umd.min.js"),
  "preact.js": module("preact/dist/preact.mjs"),
  "hooks.js": module("preact/hooks/dist/hooks.mjs"),
  "htm.js": module("htm/dist/htm.mjs"),
  LICENSES: ["d3", "@observablehq/plot", "preact", "htm"].map(licence).join("\n\n"),
};

for (const [name, text] of Object.entries(FILES)) {
  if (!process.argv.includes("--check")) writeFileSync(`vendor/${name}`, text);
  else if (readFileSync(`vendor/${name}`, "utf8") !== text) {
    throw new Error(`vendor/${name} is not the locked release: run \`npm run vendor\``);
  }
}
