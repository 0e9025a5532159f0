// Reading sheets for a new study, and changing a study's set-up.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { suite } from "./session.js";
import { STUDY } from "./studies.js";

const test = suite();
const files = { "study.toml": STUDY };

const SHEET = `Screen 4
Run;Date;solvent;dose;Yield;Notes;SD
1;2027-01-05;ethanol;1,250;41%;<b>cloudy</b>;2
2;2027-01-05;Ethanol;2,500;52%;;3
3;2027-01-06;ethanl;1,750;<5;;
4;2027-01-06;water;1,500;60%;;1
`;

test("a sheet is shown as understood, and its doubts are asked about", {}, async (tab, lab) => {
  await tab.upload("Results so far", "screen.csv", SHEET);
  await tab.sees("Line 1 is passed over");
  const roles = {
    Run: "Id of the row",
    Date: "Note",
    Notes: "Note",
    SD: "Noise (SD)",
    Yield: "Outcome",
    dose: "Input",
  };
  for (const [name, role] of Object.entries(roles))
    assert.equal(await tab.in(name).value("Role"), role);
  await tab.sees("“Ethanol” under “solvent” is read as “ethanol”");
  await tab.press("Create the study");
  await tab.settled();
  assert.ok(!existsSync(lab.path("study.toml")));

  await tab.press("Yes, it is “ethanol”");
  await tab.press("Decimals follow a comma");
  await tab.press("The experiment failed");
  assert.equal(await tab.in("solvent").value("Levels"), "ethanol, water");
  assert.equal(await tab.in("dose").value("High"), "2.5");
  await tab.press("Create the study");
  await tab.sees("best Yield 60");
  await tab.sees("<b>cloudy</b>");
  assert.deepEqual(lab.column("solvent"), ["ethanol", "ethanol", "ethanol", "water"]);
  assert.deepEqual(lab.column("Yield_sd"), ["2", "3", "", "1"]);
  assert.equal(lab.column("status")[2], "failed");

  await tab.upload("Upload results", "more.csv", "solvent;dose;Yield;SD\nwater;2;41,5%;0,5\n");
  await tab.sees("1 recorded");
  assert.deepEqual([lab.column("Yield")[4], lab.column("Yield_sd")[4]], ["41.5", "0.5"]);
});

test(
  "choices outlive a second upload and a reload, and strays are asked about",
  {},
  async (tab, lab) => {
    await tab.upload("Results so far", "done.csv", "code,temp,time,out\n1,20,3,5\n2,40,4,6\n");
    await tab.in("code").fill({ Type: "Category" });
    await tab.in("time").fill({ Role: "Outcome", Goal: "Minimise" });
    await tab.upload("Pool of candidates", "pool.csv", "code,heat\n1,20\n2,40\n1,60\n3,20\n");
    await tab.reload();
    await tab.press("The pool's “heat”");
    assert.equal(await tab.in("code").value("Type"), "Category");
    assert.equal(await tab.in("time").value("Goal"), "Minimise");
    await tab.press("Create the study");
    await tab.sees("2 results · 4 candidates");
    assert.deepEqual(lab.column("heat"), ["20", "40"]);
    assert.equal(await tab.in("Best trade-offs").marks("circle"), 4);
    assert.match(lab.read("study.toml"), /categorical = \["code"\]/);
  },
);

test(
  "two tabs keep their own uploads, and the second is told of the study",
  {},
  async (first, lab) => {
    await first.upload("Results so far", "first.csv", "a,y\n1,10\n2,20\n");
    const second = await lab.tab();
    await second.upload("Results so far", "second.csv", "a,y\n1,77\n2,88\n3,99\n");
    await first.press("Create the study");
    await first.sees("2 results");
    await second.sees("made elsewhere");
    assert.deepEqual(lab.column("y"), ["10", "20"]);
  },
);

test(
  "the second tab to edit the set-up is told, and both changes stay",
  { files },
  async (first, lab) => {
    const second = await lab.tab();
    for (const tab of [first, second]) await tab.press("Set-up");
    await second.in("heat").fill({ Low: "25" });
    await first.in("heat").fill({ High: "80" });
    await first.press("Save the set-up");
    await first.sees("The set-up is saved");
    await second.sees("changed elsewhere");
    await second.press("Keep my changes");
    await second.press("Save the set-up");
    await second.sees("The set-up is saved");
    assert.equal(lab.read("study.toml"), STUDY.replace("20, high = 90", "25.0, high = 80.0"));
  },
);

const OPTIONS = `${STUDY}kernel = { kind = "matern52", on = ["heat"] }\nacquisition = { kind = "ucb", beta = 1.5 }\n`;

test(
  "a menu keeps its part's options, or asks",
  { files: { "study.toml": OPTIONS } },
  async (tab, lab) => {
    await tab.press("Set-up");
    await tab.fill({ Kernel: "Matérn 3/2", Acquisition: "Thompson sampling" });
    await tab.sees("sets “beta”");
    await tab.press("Delete those options");
    await tab.press("Save the set-up");
    await tab.sees("The set-up is saved");
    assert.equal(
      lab.read("study.toml"),
      OPTIONS.replace("52", "32").replace(/\{ kind = "ucb".*/, '"thompson"'),
    );
  },
);

test(
  "wrong roles and levels are put right, and every result is kept",
  { files },
  async (tab, lab) => {
    await tab.upload(
      "Upload results",
      "done.csv",
      "heat,solvent,yield,purity,pH\n30,THF,50,99,6\n60,water,70,,8\n",
    );
    await tab.press("Set-up");
    await tab.in("heat").fill({ High: "10" });
    await tab.in("heat").blames("High");
    await tab.in("heat").fill({ High: "100" });
    await tab.in("purity").fill({ Role: "Outcome" });
    await tab.in("pH").fill({ Role: "Input", Low: "5", High: "9" });
    await tab.in("solvent").fill({ Levels: "water, ethanol, DMF" });
    await tab.press("Keep it, with a rule that it is never suggested");
    await tab.press("Add an input");
    await tab.in("New input").fill({ Low: "0", High: "900", Name: "r" });
    await tab.press("Save the set-up");
    await tab.in("r").blames("Value in earlier trials");
    await tab.in("r").fill({ "Value in earlier trials": "300" });
    await tab.press("Save the set-up");
    await tab.sees("purity not measured");
    const cells = ({ solvent, pH, r, yield: y, purity }) => [solvent, pH, r, y, purity].join(" ");
    assert.deepEqual(lab.trials().map(cells), ["THF 6 300 50 99", "water 8 300 70 "]);
    await tab.fill({ "Batch size": "8" });
    await tab.press("Suggest a batch");
    await tab.find("yield of trial 9");
    assert.equal(lab.column("solvent").lastIndexOf("THF"), 0);
  },
);
