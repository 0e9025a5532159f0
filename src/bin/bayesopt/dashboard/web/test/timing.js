// Times the page on 10,000 results, and on a pool of 160,000 sequences: `node test/timing.js`.

import { Lab, launch } from "./session.js";
import { csv, fitness, library } from "./studies.js";

/** Prints how long it is from a key until the page shows `text`, and until it is at rest. */
async function time(tab, label, text) {
  await (await tab.find(label)).focus();
  await timed(tab, label, text, () => tab.page.keyboard.press("Enter"));
}

async function timed(tab, label, text, act) {
  const start = performance.now();
  const since = () => ((performance.now() - start) / 1000).toFixed(2);
  await act();
  await tab.sees(text);
  const shown = since();
  await tab.settled();
  console.log(`  ${label}: shown in ${shown} s, all plots in ${since()} s`);
}

async function campaign(title, sheets, outcome, known) {
  console.log(title);
  const lab = await Lab.open(browser, sheets);
  const tab = await lab.tab();
  for (const name of Object.keys(sheets)) {
    await timed(tab, name, "under the headings", () => tab.upload(name, name));
  }
  await time(tab, "Create the study", "Correct");
  await timed(tab, "Reload", "Correct", () => tab.reload());
  await time(tab, "Next", "Page 2");
  await time(tab, outcome, "Page 1");
  await time(tab, "Suggest a batch", "Save results");
  await tab.fill({ [`${outcome} of trial ${known}`]: "999" });
  await time(tab, "Save results", `best ${outcome} 999`);
  await time(tab, "Set-up", "Inputs and outcomes");
  await time(tab, "Model", "Ask the model");
  await lab.close();
}

const browser = await launch();

const roots = [2, 3, 5, 7, 11, 13].map(Math.sqrt);
const results = Array.from({ length: 10_000 }, (_, row) => {
  const x = roots.map((root) => (row * root) % 1);
  const y = x.reduce((sum, it, at) => sum + Math.sin(3 * it + at), 0);
  return [...x, y].map((it) => it.toFixed(4));
});
await campaign("10,000 results", { "Results so far": csv("a,b,c,d,e,f,y", results) }, "y", 10_000);

const pool = library("ACDEFGHIKLMNPQRSTVWY");
const known = pool.filter((_, row) => row % 1601 === 0).map((it) => [...it, fitness(it)]);
const sheets = {
  "Pool of candidates": csv("p,q,r,s", pool),
  "Results so far": csv("p,q,r,s,y", known),
};
await campaign("160,000 candidates", sheets, "y", known.length);

await browser.close();
