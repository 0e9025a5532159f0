// A dashboard in a scratch folder, and browser tabs that use it as a person would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

const BINARY =
  process.env.BAYESOPT ??
  fileURLToPath(new URL("../../../../../../target/debug/bayesopt", import.meta.url));
/** Nothing waits for a time. This only ends a test that has failed. */
const PATIENCE = Number(process.env.PATIENCE ?? 120_000);

function program(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Starts the browser that `BROWSER` names: `firefox`, or else Chromium. */
export function launch() {
  // Chromium's sandbox does not start as root.
  const args = ["--disable-gpu", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const options =
    process.env.BROWSER === "firefox"
      ? { browser: "firefox", executablePath: program("firefox-esr", "firefox") }
      : { executablePath: program("chromium"), args };
  return puppeteer.launch({
    ...options,
    timeout: 120_000,
    defaultViewport: { width: 1400, height: 900 },
  });
}

/** Gives a function that declares a test, in which `files` are served with `words` after the command. */
export function suite() {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  return (name, { files, words }, body) =>
    test(name, async () => {
      const lab = await Lab.open(browser, files, words);
      try {
        await body(await lab.tab(), lab);
        assert.deepEqual(lab.faults, []);
      } finally {
        await lab.close();
      }
    });
}

export class Lab {
  folder = mkdtempSync(join(tmpdir(), "dashboard-"));
  /** Errors in the page's scripts, and requests to anything but the dashboard. */
  faults = [];
  #tabs = [];

  static async open(browser, files = {}, words = []) {
    const lab = Object.assign(new Lab(), { browser });
    for (const [name, text] of Object.entries(files)) lab.write(name, text);
    await lab.serve("0", words);
    return lab;
  }

  async serve(port, words = []) {
    const options = { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"] };
    this.server = spawn(BINARY, ["serve", "--port", port, ...words], options);
    this.url = String(await once(this.server.stdout, "data")).trim();
  }

  async stop() {
    if (this.server.kill()) await once(this.server, "exit");
  }

  async tab() {
    const page = await this.browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => this.faults.push(error.stack ?? String(error)));
    page.on("request", (request) => {
      if (!/^(http:\/\/127\.0\.0\.1:|data:)/.test(request.url())) this.faults.push(request.url());
    });
    await page.goto(this.url);
    this.#tabs.push(page);
    return new Tab(page, this);
  }

  path = (name) => join(this.folder, name);
  read = (name) => readFileSync(this.path(name), "utf8");
  write = (name, text) => writeFileSync(this.path(name), text);

  /** The trials as another process finds them on the disk. */
  trials() {
    const text = execFileSync(BINARY, ["export", "study.toml"], {
      cwd: this.folder,
      encoding: "utf8",
    });
    const cells = (line) =>
      line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map((it) => it.replaceAll('"', ""));
    const [names, ...rows] = text.trim().split("\n").map(cells);
    return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
  }

  column = (name) => this.trials().map((trial) => trial[name]);

  async close() {
    for (const page of this.#tabs) if (!page.isClosed()) await page.close();
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }
}

/** The visible control with this label or text, within the parts that have these labels. */
function locate(label, scopes) {
  const labelled = (text) => `[aria-label=${JSON.stringify(text)}]`;
  const within = scopes.map((it) => `:is(section, [role=group])${labelled(it)}`).join(" ");
  const controls = document.querySelectorAll(
    `${within} :is(a, button, input, select, summary, textarea)`,
  );
  const name = (it) => it.ariaLabel ?? (it.querySelector("h2") ?? it).textContent.trim();
  return [...controls].find((it) => name(it) === label && it.checkVisibility());
}

class Tab {
  /** Whether to let the page finish its work before each step. */
  waits = true;

  constructor(page, lab, scopes = []) {
    Object.assign(this, { page, lab, scopes });
  }

  /** The same tab, looking only into the card or row with this name. */
  in(scope) {
    return new Tab(this.page, this.lab, [...this.scopes, scope]);
  }

  async until(condition, ...values) {
    await this.page.bringToFront();
    try {
      return await this.page.waitForFunction(condition, { polling: 20 }, ...values);
    } catch (cause) {
      const shown = await this.page.evaluate(() => document.body.innerText);
      throw new Error(`waited in vain for ${JSON.stringify(values)}; the page says:\n${shown}`, {
        cause,
      });
    }
  }

  settled() {
    return this.until(
      () => document.querySelector("main") && !document.querySelector("[aria-busy]"),
    );
  }

  async find(label) {
    if (this.waits) await this.settled();
    const control = await this.until(locate, label, this.scopes);
    await control.evaluate((it) => it.scrollIntoView({ block: "center" }));
    return control;
  }

  /** A key, unlike a click, cannot miss a button that has just moved. */
  async press(label) {
    await (await this.find(label)).focus();
    await this.page.keyboard.press("Enter");
  }

  async click(label, options) {
    await (await this.find(label)).click(options);
  }

  /** Types text, chooses from a menu by what it shows, or ticks a box, for each label in turn. */
  async fill(values) {
    for (const [label, value] of Object.entries(values)) {
      const control = await this.find(label);
      const option = await control.evaluate((it, text) => {
        it.focus();
        it.select?.();
        return [...(it.options ?? [])].find((option) => option.text.trim() === text)?.value;
      }, value);
      if (typeof option === "string") await control.select(option);
      else if (value === true) await this.page.keyboard.press("Space");
      else if (value === "") await this.page.keyboard.press("Backspace");
      else await this.page.keyboard.type(String(value));
    }
  }

  /** What a control shows, once the page is at rest. */
  async value(label) {
    const control = await this.find(label);
    return control.evaluate((it) => it.selectedOptions?.[0].text.trim() ?? it.value);
  }

  async upload(label, name, text) {
    if (text !== undefined) this.lab.write(name, text);
    await (await this.find(label)).uploadFile(this.lab.path(name));
    await this.until((name) => document.body.innerText.includes(name), name);
  }

  sees(text) {
    const within = this.scopes.map(
      (it) => `:is(section, [role=group])[aria-label=${JSON.stringify(it)}]`,
    );
    const has = (selector, text) =>
      document.querySelector(selector)?.innerText.replace(/\s+/g, " ").includes(text);
    return this.until(has, within.join(" ") || "body", text);
  }

  /** Waits until this control is marked as faulty. */
  async blames(label) {
    await this.until((it) => it.ariaInvalid === "true", await this.find(label));
  }

  /** How many marks of a kind a card's plot has, once it has any. */
  async marks(selector) {
    const within = `section[aria-label=${JSON.stringify(this.scopes[0])}] figure ${selector}`;
    await this.settled();
    return (await this.until((it) => document.querySelectorAll(it).length, within)).jsonValue();
  }

  async reload() {
    await this.page.reload();
  }
}
