// Whole campaigns, each from an empty folder, and runs of a program.

import assert from "node:assert/strict";
import { suite } from "./session.js";
import { csv, fitness, library, STUDY } from "./studies.js";

const test = suite();

test(
  "a typed study goes through rounds, a change of set-up and its model",
  {},
  async (tab, lab) => {
    await tab.in("New input").fill({ Low: "20", High: "90,5", Name: "h" });
    await tab.in("New outcome").fill({ Name: "y" });
    await tab.press("Add an input");
    await tab.in("New input").fill({ Type: "Category", Levels: "water, 1,4-dioxane", Name: "s" });
    await tab.in("s").sees("2 levels");
    await tab.press("Create the study");
    await tab.sees("0 results");
    assert.match(lab.read("study.toml"), /high = 90.5/);

    for (const round of [1, 2]) {
      await tab.fill({ "Batch size": "4" });
      await tab.press("Suggest a batch");
      await tab.find(`y of trial ${4 * round - 1}`);
      for (const { id, h, s } of lab.trials().slice(-4)) {
        const value = 90 - (h - 60) ** 2 / 40 - (s === "water" ? 9 : 0);
        await tab.fill({ [`y of trial ${id}`]: value.toFixed(1) });
      }
      await tab.press("Save results");
      await tab.sees(`${4 * round} results`);
    }
    assert.deepEqual(new Set(lab.column("s")), new Set(["water", "1,4-dioxane"]));
    await tab.sees(`best y ${Math.max(...lab.column("y"))}`);
    assert.equal(await tab.in("Best so far").marks("circle"), 8);

    const before = lab.column("y");
    await tab.press("Set-up");
    await tab.in("y").fill({ Goal: "Minimise" });
    await tab.in("h").fill({ High: "120" });
    await tab.press("Save the set-up");
    await tab.sees(`best y ${Math.min(...before)}`);
    assert.deepEqual(lab.column("y"), before);

    await tab.press("Model");
    assert.equal(await tab.in("Which inputs matter?").marks("rect"), 2);
    assert.equal(await tab.in("How good is the model?").marks("circle"), 8);
    assert.equal(await tab.in("Ask the model").marks("> svg"), 2);
    await tab.fill({ h: "warm" });
    await tab.blames("h");
    await tab.press("Go to the model's optimum");
    await tab.sees("95% from");
  },
);

test("a library of sequences is screened through sheets and the map", {}, async (tab, lab) => {
  const sequences = library("ACDEFGH");
  const known = sequences.filter((_, row) => row % 97 === 0).map((it) => [...it, fitness(it)]);
  await tab.upload(
    "Pool of candidates",
    "library.csv",
    csv("site39,site40,site41,site54", sequences),
  );
  await tab.upload(
    "Results so far",
    "known.csv",
    csv("site39,site40,site41,site 54,activity", known),
  );
  await tab.in("site54").sees("“site 54” in the results and the pool");
  await tab.press("Create the study");
  await tab.sees("25 results · 2,401 candidates");
  assert.deepEqual(
    lab.column("site54"),
    known.map((it) => it[3]),
  );

  const drawn = await tab.in("The pool").marks(".open circle");
  const places = await tab.page.$$eval(".open circle", (dots) =>
    dots.map(
      ({ cx, cy }) => `${Math.round(cx.baseVal.value / 2)} ${Math.round(cy.baseVal.value / 2)}`,
    ),
  );
  assert.ok(new Set(places).size > drawn / 2, `${new Set(places).size} places for ${drawn} rows`);
  await (await tab.page.$(".open circle:last-child")).click();
  await tab.find("activity of trial 25");
  await tab.press("Suggest a batch");
  await tab.find("activity of trial 30");
  assert.equal(await tab.in("The pool").marks(".chosen circle"), 6);

  const batch = await (await fetch(`${lab.url}download/batch.csv`)).text();
  const [header, ...rows] = batch.trim().split("\n");
  const filled = rows.map((row) => [row + fitness(row.split(",").slice(2, 6))]);
  await tab.upload("Upload results", "batch.csv", csv(header, filled));
  await tab.sees("6 recorded");
  await tab.sees("31 results");
});

test(
  "conditions, rules, totals, targets, formulas and earlier studies are set up",
  {},
  async (tab, lab) => {
    await tab.in("New input").fill({ Type: "Category", Levels: "acid, base", Name: "m" });
    for (const name of ["a", "b", "c"]) {
      await tab.press("Add an input");
      await tab.in("New input").fill({ Low: "0", High: "1", Name: name });
    }
    await tab.in("c").press("More");
    await tab.in("c").fill({ "Only when": "m = acid" });
    await tab.in("New outcome").fill({ Goal: "Hit a target", Target: "7,4", Name: "p" });
    await tab.press("Add an outcome");
    await tab.in("New outcome").fill({ Goal: "Keep within limits", "At most": "4.5", Name: "e" });
    await tab.in("e").press("More");
    await tab.in("e").fill({ "Computed, not measured, as": "2 * a + 5 * b" });
    await tab.press("Limits on the inputs");
    await tab.press("Add a total");
    await tab.in("Total").fill({ "The total of": "a, b", "Is at least": "1", "Is at most": "1" });
    await tab.fill({ Rules: "a <= 0.7 && d > 0" });
    await tab.press("Cheaper evidence");
    await tab.press("Add an earlier study");
    await tab.upload(
      "Earlier study",
      "old.csv",
      "m,a,b,p\nbase,0.2,0.8,9\nbase,0.4,0.6,8\nbase,0.6,0.4,7\n",
    );
    await tab.press("Create the study");
    await tab.blames("Rules");
    await tab.fill({ Rules: "a <= 0.7" });
    await tab.press("Create the study");
    await tab.sees("guided by 1 earlier study");

    await tab.fill({ "Batch size": "6" });
    await tab.press("Suggest a batch");
    await tab.find("p of trial 5");
    for (const { m, a, b, c } of lab.trials()) {
      assert.ok(a <= 0.7 && 2 * a + 5 * b <= 4.5 && Math.abs(a - (1 - b)) < 1e-9, `${a} ${b}`);
      assert.equal(c === "", m === "base");
    }
    await tab.fill({ "p of trial 0": "9", "p of trial 1": "7.3", "p of trial 2": "5" });
    await tab.press("Save results");
    await tab.sees("best p 7.3");
  },
);

test(
  "a curve is typed in step by step",
  { files: { "study.toml": `${STUDY}early_stopping = { steps = 4 }` } },
  async (tab, lab) => {
    await tab.press("Suggest a batch");
    for (const step of [1, 2]) {
      await tab.fill({
        "yield of trial 0": String(10 * step),
        "After step of trial 0": String(step),
      });
      await tab.press("Save results");
      await tab.sees(`at step ${step}`);
    }
    assert.equal(await tab.in("Curves").marks("circle"), 1);
    await tab.fill({ "yield of trial 0": "35" });
    await tab.press("Save results");
    await tab.sees("best yield 35");
    assert.equal(lab.column("status")[0], "complete");
  },
);

// Each trial waits for a file of its own, so the test decides when it ends.
const SIM =
  'touch "$2/began$1"; while [ -d "$2" ] && [ ! -e "$2/go$1" ]; do sleep 0.05; done; echo "$1"';

test(
  "a run is started, paused, stopped and taken up again",
  { files: { "study.toml": STUDY, sim: SIM } },
  async (tab, lab) => {
    await lab.stop();
    await lab.serve("0", ["--", "sh", lab.path("sim"), "{id}", lab.folder, "{input}"]);
    await tab.page.goto(lab.url);
    await tab.fill({ "More trials": "3" });
    await tab.press("Start");
    await tab.find("yield of trial 0");
    await tab.press("Pause");
    await tab.sees("Paused");
    lab.write("go0", "");
    await tab.sees("1 of 3 trials");
    assert.deepEqual(lab.column("status"), ["complete"]);
    await tab.press("Continue");
    await tab.find("yield of trial 1");
    await tab.press("Stop");
    await tab.find("Start");
    assert.deepEqual(lab.column("status"), ["complete", "pending"]);
    for (const name of ["go1", "go2"]) lab.write(name, "");
    await tab.fill({ "More trials": "2" });
    await tab.press("Start");
    await tab.sees("3 results");
    assert.deepEqual(lab.column("yield"), ["0", "1", "2"]);
  },
);

test(
  "a round needs only Tab and Enter, and fits a tablet",
  { files: { "study.toml": STUDY } },
  async (tab, lab) => {
    await tab.page.setViewport({ width: 768, height: 1024 });
    const { keyboard } = tab.page;
    const tabTo = async (label) => {
      await tab.find(label);
      const focused = () => document.activeElement.ariaLabel ?? document.activeElement.innerText;
      for (let presses = 0; (await tab.page.evaluate(focused)) !== label; presses++) {
        assert.ok(presses < 30, `Tab does not reach ${label}`);
        await keyboard.press("Tab");
      }
    };
    await tabTo("Suggest a batch");
    await keyboard.press("Enter");
    await tabTo("yield of trial 0");
    for (const text of ["11", "12", "13", "14", "15"]) {
      await keyboard.type(text);
      await keyboard.press("Enter");
    }
    await tab.sees("5 results");
    assert.deepEqual(lab.column("yield"), ["11", "12", "13", "14", "15"]);
    for (const [view, text] of [
      ["Model", "r²"],
      ["Set-up", "Levels"],
      ["Experiments", "Best so far"],
    ]) {
      await tab.press(view);
      await tab.sees(text);
      assert.ok(
        await tab.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        view,
      );
    }
  },
);

test("a wide batch shows every field on a tablet", {}, async (tab) => {
  await tab.page.setViewport({ width: 768, height: 1024 });
  const names = Array.from({ length: 11 }, (_, at) => `Salt ${at} (mM)`);
  const rows = [1, 2].map((value) => Array(12).fill(value));
  await tab.upload("Results so far", "buffers.csv", csv([...names, "Yield"].join(), rows));
  await tab.press("Create the study");
  await tab.press("Suggest a batch");
  await tab.find("Yield of trial 2");
  const ends = await tab.page.$$eval(".batch input", (all) =>
    all.map((it) => it.getBoundingClientRect()).map(({ left, right }) => [left, right]),
  );
  assert.ok(ends.length > 60 && ends.flat().every((end) => end > 0 && end < 768));
});
