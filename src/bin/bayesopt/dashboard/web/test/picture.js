// Makes the manual's picture, of a campaign with simulated yields: `node test/picture.js FILE`.

import { Lab, launch } from "./session.js";
import { csv } from "./studies.js";

const LEVELS = {
  "Temperature (°C)": [60, 70, 80, 90, 100],
  "Pd (mol%)": [1, 2, 3, 4, 5],
  "Time (h)": [2, 4, 8, 12],
  Ligand: ["PPh3", "SPhos", "XPhos"],
  Solvent: ["1,4-dioxane", "toluene", "DMF"],
};

function simulate([heat, palladium, time, ligand, solvent]) {
  const gain = { PPh3: 0.5, SPhos: 0.85, XPhos: 1 }[ligand] * (solvent === "DMF" ? 0.8 : 1);
  const conversion = 1 - Math.exp((-palladium * time) / 8);
  return (95 * gain * conversion * Math.exp(-(((heat - 87) / 35) ** 2))).toFixed(1);
}

const pool = Object.values(LEVELS).reduce(
  (rows, levels) => rows.flatMap((row) => levels.map((it) => [...row, it])),
  [[]],
);
const sheet = (header, rows) =>
  csv(
    header.join(";"),
    rows.map((row) => [row.join(";")]),
  );
const names = Object.keys(LEVELS);
const known = Array.from({ length: 9 }, (_, row) => pool[(row * 277 + 3) % pool.length]);

const browser = await launch();
const lab = await Lab.open(browser);
const tab = await lab.tab();
await tab.upload("Pool of candidates", "candidates.csv", sheet(names, pool));
await tab.upload(
  "Results so far",
  "results.csv",
  sheet(
    [...names, "Yield (%)"],
    known.map((it) => [...it, simulate(it)]),
  ),
);
await tab.press("Create the study");
for (const typed of [5, 5, 2]) {
  await tab.press("Suggest a batch");
  await tab.find("Save results");
  for (const trial of lab.trials().slice(-5).slice(0, typed)) {
    await tab.fill({ [`Yield (%) of trial ${trial.id}`]: simulate(names.map((it) => trial[it])) });
  }
  if (typed === 5) await tab.press("Save results");
}
await tab.reload();
await tab.in("The pool").marks(".chosen circle");
await tab.page.evaluate(() => scrollTo(0, 0));
await tab.page.screenshot({
  path: process.argv[2],
  clip: { x: 0, y: 0, width: 1400, height: 826 },
});
await lab.close();
await browser.close();
