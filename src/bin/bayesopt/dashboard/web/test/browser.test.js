import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch, open } from "./session.js";

const browser = await launch();
after(() => browser.close());

const MARKUP = "<img src=x onerror=alert(1)>";
const yieldOf = (heat, hours, base) =>
  80 - (heat - 70) ** 2 / 50 + hours - (base === "KOH" ? 0 : 9);
const POOL = [30, 40, 50, 60, 70, 80, 90].flatMap((heat) =>
  [1, 2, 4, 8].flatMap((hours) => ["KOH", "=1+1", MARKUP].map((base) => [heat, hours, base])),
);
const csv = (header, rows) => [header, ...rows.map((row) => row.join(","))].join("\r\n");

/** Runs `steps` on a dashboard, during which the page must throw nothing and call no one else. */
function scenario(name, files, steps) {
  test(name, async (context) => {
    const session = await open(browser, files);
    context.after(session.close);
    await steps(session);
    await session.settled();
    assert.deepEqual(session.faults, []);
  });
}

const batchOf = (page) => page.locator("#batch-table tbody tr");
const settingsOf = (rows) =>
  rows.locator("td > :is(input, select)").evaluateAll((all) => all.map(({ value }) => value));

async function suggest(page, size) {
  await page.getByLabel("Batch size").fill(String(size));
  await page.getByRole("button", { name: "Suggest a batch" }).click();
  await batchOf(page)
    .nth(size - 1)
    .waitFor();
}

const told = POOL.filter((_, index) => index % 11 === 0).map((row) => [...row, yieldOf(...row)]);
const uploads = {
  "pool.csv": csv("Heat (°C),Hours,Base", POOL),
  "results.csv": csv("Heat (°C),Hours,Base,Yield", told),
};

scenario("upload, batch, results, next batch and reload", uploads, async (session) => {
  const { page, path, facts, settled } = session;
  await page.locator("#results-file").setInputFiles(path("results.csv"));
  await page.getByText("results.csv: 8 rows").waitFor();
  await page.locator("#pool-file").setInputFiles(path("pool.csv"));
  await page.getByText("pool.csv: 84 rows").waitFor();
  assert.equal(await page.getByLabel("Role of Base").inputValue(), "categorical");
  assert.equal(await page.getByLabel("Role of Yield").inputValue(), "maximize");
  await page.getByRole("button", { name: "Start the study" }).click();
  await facts("8 results · 84 candidates");

  await suggest(page, 3);
  const results = batchOf(page).getByLabel("Yield");
  await results.nth(0).fill("95.5");
  await results.nth(1).fill("7,5");
  await batchOf(page).nth(2).getByLabel("failed").check();
  await page.getByRole("button", { name: "Save results" }).click();
  await page.locator("td:has([aria-invalid]) .mistake", { hasText: "no comma" }).waitFor();
  await results.nth(1).fill("75");
  await page.getByRole("button", { name: "Save results" }).click();
  await facts("10 results · 1 failed · 84 candidates · highest Yield 95.5");

  await page.locator("tr.best").getByRole("button", { name: "correct" }).click();
  await page.locator("#results-table").getByLabel("Yield").fill("89.5");
  await page.keyboard.press("Enter");
  await facts("highest Yield 89.5");

  await settled();
  await suggest(page, 4);
  await settled();
  assert.equal(await page.locator("#map .chosen circle").count(), 4);
  await page.locator("#map .open circle").last().click({ force: true });
  await batchOf(page).nth(4).waitFor();
  const before = await settingsOf(batchOf(page));

  await page.reload();
  await facts("10 results");
  await settled();
  assert.deepEqual(await settingsOf(batchOf(page)), before);
  assert.equal(await page.locator("#plots figure > svg").count(), 4 + 3);
  await page.locator("#results-table td", { hasText: MARKUP }).first().waitFor();
  assert.equal(await page.locator("img").count(), 0);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "results", exact: true }).click();
  assert.match(readFileSync(await (await download).path(), "utf8"), /,'=1\+1,/);
});

scenario("typed ranges, two objectives and a query", {}, async ({ page, path, facts, settled }) => {
  await page.getByRole("button", { name: "Add an outcome" }).click();
  const rows = page.locator("#columns tbody tr");
  for (const [index, name] of ["pH", "Solvent", "Yield", "Cost"].entries()) {
    await rows.nth(index).getByLabel("Name").fill(name);
  }
  await rows.nth(1).getByLabel("Role").selectOption("categorical");
  await rows.nth(1).getByLabel("Choices").fill("water; 1,4-dioxane");
  await rows.nth(3).getByLabel("Role").selectOption("minimize");
  await rows.nth(0).getByLabel("From").fill("9");
  await rows.nth(0).getByLabel("To").fill("4");
  await page.getByRole("button", { name: "Start the study" }).click();
  await rows.nth(0).getByText("low (9) is above high (4)").waitFor();
  await rows.nth(0).getByLabel("From").fill("1");
  await page.getByRole("button", { name: "Start the study" }).click();
  await facts("0 results");
  assert.match(readFileSync(path("study.toml"), "utf8"), /"1,4-dioxane"/);

  await suggest(page, 8);
  for (const row of await batchOf(page).all()) {
    const pH = Number(await row.getByLabel("pH").inputValue());
    await row.getByLabel("Yield").fill(String(10 * pH));
    await row.getByLabel("Cost").fill(String(pH ** 2));
  }
  await page.getByRole("button", { name: "Save results" }).click();
  await facts("8 results");
  await settled();
  assert.equal(await page.locator("#pareto circle").count(), 2 * 8, "every result is on the front");
  await page.locator("#point").getByLabel("pH").fill("2.5");
  await page.getByRole("button", { name: "Predict" }).click();
  await page.locator("#prediction", { hasText: /Yield 2[45]/ }).waitFor();

  await page.locator("#settings").getByLabel("Aim").selectOption("safe");
  await page.locator("#settings .mistake").waitFor();
  assert.equal(await page.locator("#settings").getByLabel("Aim").inputValue(), "");
});

const simulated = {
  "study.toml": `parameters = [{ name = "x", type = "real", low = 0, high = 1 }]
    objectives = [{ name = "y", goal = "minimize" }]`,
};

scenario("a run is followed, paused and continued", simulated, async ({ page, start, facts }) => {
  await facts("0 results");
  start("run", "study.toml", "--trials", "1000", "--", "sh", "-c", "sleep 0.2; echo $0", "{x}");
  await facts("lowest y");
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByText("Run paused").waitFor();
  await page.getByText("No experiment is waiting").waitFor();
  const paused = await page.locator("#facts").textContent();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.locator("#facts", { hasNotText: paused }).waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
});
