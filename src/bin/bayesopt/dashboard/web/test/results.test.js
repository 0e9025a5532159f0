// Typing, correcting and uploading results.

import assert from "node:assert/strict";
import { suite } from "./session.js";
import { csv, PURITY, STUDY } from "./studies.js";

const test = suite();
const files = { "study.toml": STUDY };

test(
  "a correction keeps the deviation, and close results read differently",
  { files },
  async (tab, lab) => {
    await tab.upload(
      "Upload results",
      "done.csv",
      "heat,solvent,yield,yield_sd\n30,THF,99.996,0.5\n60,water,9,2\n",
    );
    await tab.press("Correct trial 1");
    await tab.fill({ "yield of trial 1": "99.999" });
    await tab.press("Save changes");
    await tab.sees("best yield 99.999");
    await tab.in("Results").sees("99.996");
    assert.deepEqual(lab.column("yield_sd"), ["0.5", "2"]);

    await tab.press("Retract trial 1");
    await tab.sees("best yield 99.996");
    await tab.press("Restore trial 1");
    await tab.sees("best yield 99.999");
    await tab.press("Add a result");
    await tab.fill({
      "heat of the new result": "45",
      "solvent of the new result": "THF",
      "yield of the new result": "0,8",
    });
    await tab.press("Deviations, cost and notes");
    await tab.fill({ "Notes of the new result": "by hand", "Cost of the new result": "12" });
    await tab.press("Save changes");
    await tab.sees("3 results");
    const { yield: value, Notes, cost } = lab.trials()[2];
    assert.deepEqual([value, Notes, cost], ["0.8", "by hand", "12"]);
  },
);

test(
  "faults and contradictions are shown at their cells, and nothing is saved",
  { files },
  async (tab, lab) => {
    await tab.press("Suggest a batch");
    await tab.fill({
      "yield of trial 0": "50",
      "yield of trial 1": "1,250",
      "yield of trial 2": "7",
      "trial 2 failed": true,
      "trial 3 failed": true,
    });
    await tab.press("Save results");
    await tab.blames("yield of trial 1");
    await tab.sees("may be 1.25 or 1250");
    await tab.fill({ "yield of trial 1": "1,25" });
    await tab.press("Save results");
    await tab.sees("ticked as failed");
    assert.deepEqual(new Set(lab.column("status")), new Set(["pending"]));
    await tab.press("Keep the result");
    await tab.sees("4 results");
    assert.deepEqual(lab.column("yield"), ["50", "1.25", "7", "", ""]);
    assert.deepEqual(lab.column("status").slice(2), ["complete", "failed", "pending"]);
  },
);

test(
  "an outcome that is not measured is shown so, and filled in later",
  { files: { "study.toml": STUDY + PURITY } },
  async (tab, lab) => {
    await tab.upload(
      "Upload results",
      "done.csv",
      "heat,solvent,yield,purity\n30,THF,50,\n40,THF,90,80\n",
    );
    await tab.in("Results").sees("purity not measured");
    await tab.in("Results").sees("purity is outside its limits");
    await tab.press("Suggest a batch");
    await tab.fill({ "yield of trial 2": "70" });
    await tab.press("Save results");
    await tab.sees("3 results");
    await tab.fill({ "purity of trial 2": "97" });
    await tab.press("Save changes");
    await tab.sees("best yield 70");
    assert.deepEqual(lab.column("purity").slice(0, 3), ["", "80", "97"]);
  },
);

test(
  "typed work outlives other changes, a reload, its tab and the dashboard",
  { files },
  async (tab, lab) => {
    await tab.upload("Upload results", "done.csv", "heat,solvent,yield\n30,THF,50\n");
    await tab.press("Suggest a batch");
    await tab.fill({ "yield of trial 1": "61", "heat of trial 2": "33" });
    await tab.press("Correct trial 0");
    await tab.fill({ "yield of trial 0": "51" });
    await tab.press("Save changes");
    await tab.sees("best yield 51");
    await tab.reload();
    assert.equal(await tab.value("yield of trial 1"), "61");

    await lab.stop();
    await tab.sees("does not answer");
    await lab.serve(new URL(lab.url).port);
    // The old tab is still open, at an address that no longer works.
    const later = await lab.tab();
    await later.sees("2 rows not saved yet");
    await later.press("Save results");
    await later.sees("best yield 61");

    const last = await lab.tab();
    await last.sees("best yield 61");
    assert.notEqual(await last.value("heat of trial 2"), "33");
    await later.page.close();
    await last.sees("1 row not saved yet");
    assert.equal(await last.value("heat of trial 2"), "33");
  },
);

test("results are saved while a batch is being suggested", { files }, async (tab, lab) => {
  await tab.press("Suggest a batch");
  await tab.fill({ "yield of trial 0": "61" });
  // The answer to the next ask is held back until the test lets it go.
  await tab.page.evaluate(() => {
    const [send, held] = [fetch, new Promise((resolve) => (window.release = resolve))];
    window.fetch = (address, options) =>
      send(address, options).then((answer) =>
        address === "api/ask" ? held.then(() => answer) : answer,
      );
  });
  await tab.press("Suggest a batch");
  tab.waits = false;
  await tab.sees("Choosing the experiments");
  await tab.press("Save results");
  await tab.sees("best yield 61");
  await tab.page.evaluate(() => window.release());
  await tab.find("yield of trial 9");
  assert.equal(lab.column("yield")[0], "61");
});

test("a double click acts once, however slow it is", { files }, async (tab, lab) => {
  await tab.click("Suggest a batch", { count: 2 });
  await tab.find("yield of trial 4");
  await tab.click("Remove trial 0");
  await tab.until(() => !document.querySelector("[aria-label='Remove trial 0']"));
  // By the second click, another row's button is in that place.
  await (
    await tab.find("Remove trial 1")
  ).evaluate((it) => it.dispatchEvent(new MouseEvent("click", { detail: 2 })));
  await tab.settled();
  assert.deepEqual(lab.column("status"), ["cancelled", ...Array(4).fill("pending")]);
});

test("the second tab to edit a trial is told", { files }, async (first, lab) => {
  await first.press("Suggest a batch");
  await first.fill({ "yield of trial 0": "61" });
  const second = await lab.tab();
  await second.fill({ "yield of trial 0": "16" });
  await first.press("Save results");
  await second.sees("best yield 61");
  await second.press("Save results");
  await second.sees("changed elsewhere while you typed. It now has yield 61");
  assert.equal(lab.column("yield")[0], "61");
  await second.press("Save mine over it");
  await first.sees("best yield 16");
});

test(
  "what is typed under an outcome stays in sight when that is renamed",
  { files },
  async (tab, lab) => {
    await tab.press("Suggest a batch");
    await tab.fill({ "yield of trial 0": "61" });
    lab.write("study.toml", STUDY.replace("yield", "output"));
    await tab.find("output of trial 0");
    assert.equal(await tab.value("yield of trial 0"), "61");
    await tab.fill({ "output of trial 0": "61", "yield of trial 0": "" });
    await tab.press("Save results");
    await tab.sees("best output 61");
    lab.write("study.toml", "parameters = [");
    await tab.sees("The study cannot be read");
    await tab.sees("best output 61");
  },
);

test("a column from a spreadsheet is pasted down the table", { files }, async (tab) => {
  await tab.press("Suggest a batch");
  const paste = async (label) =>
    (await tab.find(label)).evaluate((it) => {
      const clipboardData = { getData: () => "11\r\n12\r\n" };
      it.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
    });
  await paste("yield of trial 4");
  await tab.sees("2 rows and 1 column do not fit");
  assert.equal(await tab.value("yield of trial 4"), "");
  await paste("yield of trial 1");
  assert.deepEqual(
    [await tab.value("yield of trial 1"), await tab.value("yield of trial 2")],
    ["11", "12"],
  );
});

test(
  "a sheet's doubts are asked about, in place of the command line's options",
  { files },
  async (tab, lab) => {
    await tab.press("Suggest a batch");
    await tab.upload("Upload results", "a.csv", "id;yield;SD\n0;1,250;2\n");
    await tab.press("Decimals follow a comma");
    await tab.sees("best yield 1.25");
    await tab.upload("Upload results", "b.csv", "id,yield\n0,7\n");
    await tab.press("Replace results with the sheet's");
    await tab.sees("best yield 7");
    assert.equal(lab.column("yield_sd")[0], "2");
    await tab.upload("Upload results", "trace.csv", "id,yield\n1,3\n2,trace\n");
    await tab.press("Zero");
    await tab.sees("2 recorded");
    assert.equal(lab.column("yield")[2], "0");
    await tab.upload("Upload results", "c.csv", "id,heat,solvent,yield\n90,30,THF,8\n");
    await tab.press("The ids are my own: add the new rows");
    await tab.sees("best yield 8");
    assert.equal(lab.trials().length, 6);
  },
);

test("a prediction among failures gives the chance of failing", { files }, async (tab) => {
  const heats = Array.from({ length: 15 }, (_, step) => 20 + 5 * step);
  const rows = heats.map((heat) => [heat, "THF", heat > 60 ? "failed" : heat]);
  await tab.upload("Upload results", "done.csv", csv("heat,solvent,yield", rows));
  await tab.press("Model");
  const risk = async (heat) => {
    await tab.fill({ heat });
    await tab.settled();
    return tab.page.$eval("#prediction", (it) => Number(/failing\s*(\d+)%/.exec(it.innerText)[1]));
  };
  assert.ok((await risk("82")) > 60);
  assert.ok((await risk("30")) < 30);
});
