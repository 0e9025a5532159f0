// Times the page from "Suggest a batch" until the batch is in its table, and until all is redrawn.
// usage: node test/time-batch.js POOL.csv RESULTS.csv   (every input is taken as a category)

import { launch, open } from "./session.js";

const [pool, results] = process.argv.slice(2);
const browser = await launch();
const { page, facts, settled, close } = await open(browser);
for (const [kind, path] of Object.entries({ pool, results })) {
  await page.locator(`#${kind}-file`).setInputFiles(path);
  await page.locator(`#${kind}-note`, { hasText: "rows" }).waitFor();
}
for (const role of await page.getByLabel("Role of").all()) {
  if ((await role.inputValue()) === "real") await role.selectOption("categorical");
}
await page.getByRole("button", { name: "Start the study" }).click();
await facts("results");
await page.getByLabel("Batch size").fill("20");
for (let batch = 1; batch <= 3; batch++) {
  await settled();
  const start = performance.now();
  const elapsed = () => `${Math.round(performance.now() - start)} ms`;
  await page.getByRole("button", { name: "Suggest a batch" }).click();
  await page.waitForFunction(
    (rows) => document.querySelectorAll("#batch-table tbody tr").length === rows,
    20 * batch,
  );
  const shown = elapsed();
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  console.log(`batch ${batch}: shown after ${shown}, plots after ${elapsed()}`);
}
await close();
await browser.close();
