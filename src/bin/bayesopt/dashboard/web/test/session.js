// A dashboard in a scratch folder, and a headless browser that looks at it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const BINARY =
  process.env.BAYESOPT ??
  fileURLToPath(new URL("../../../../../../target/debug/bayesopt", import.meta.url));

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath =
    process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Serves a folder that holds `files`, and opens the page. */
export async function open(browser, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "dashboard-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const processes = [];
  const start = (...words) => {
    processes.push(spawn(BINARY, words, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] }));
    return processes.at(-1);
  };
  const url = String(await once(start("serve", "--port", "0").stdout, "data")).trim();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto(url);
  return {
    page,
    start,
    faults,
    path: (name) => join(folder, name),
    facts: (text) => page.locator("#facts", { hasText: text }).waitFor(),
    settled: () => page.locator("body:not(:has([aria-busy]))").waitFor(),
    async close() {
      await page.close();
      const running = processes.filter((each) => each.kill());
      await Promise.all(running.map((each) => once(each, "exit")));
      rmSync(folder, { recursive: true });
    },
  };
}
