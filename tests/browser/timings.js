// The benchmark's page timings. It runs in the folder where `cargo bench -- pages` has built its sites.
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const browser = await launch();
const first = (folder) => `${folder}/${readdirSync(folder)[0]}`;

/** Opens a page on a 2x screen. Returns it, and the milliseconds from navigation to its first rows. */
async function open(path) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, deviceScaleFactor: 2 });
  await page.addInitScript(() => {
    window.stalls = [0];
    new PerformanceObserver((list) => window.stalls.push(...list.getEntries().map(({ duration }) => duration))).observe(
      { type: "longtask" },
    );
    new MutationObserver(() => {
      if (document.querySelector("[role=row]")) window.shown ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
  });
  await page.goto(String(pathToFileURL(path)));
  return [page, await (await page.waitForFunction(() => window.shown)).jsonValue()];
}

async function firstRows(path) {
  const times = [];
  while (times.length < 9) {
    const [page, time] = await open(path);
    times.push(time);
    await page.close();
  }
  return times.sort((a, b) => a - b)[4];
}

const tiny = await firstRows(first("tiny/runs"));
console.log(`a run of 13 spans shows its first rows in ${tiny.toFixed(0)} ms`);
const cases = [
  ["a run of 1,000,000 spans", first("million/runs"), "#q", "module_7.py"],
  ["an index of 100,000 runs", "many/index.html", "#runs-q", "task-9999"],
  ["a diff of 20,000 steps", first("long-diff/diffs")],
];
for (const [name, path, filter, query] of cases) {
  const ratio = (await firstRows(path)) / tiny;
  const [page] = await open(path);
  const list = page.locator(".list:has([role=row])").first();
  await list.evaluate((element) => element.scrollTo(0, 1e9));
  await list.locator(`[aria-rowindex="${await list.getAttribute("aria-rowcount")}"]`).waitFor();
  const count = await page.locator("*").count();
  console.log(
    `${name}: first rows ${ratio.toFixed(2)}x (at most 2x), ${count} elements (under 2,000), last row reached`,
  );
  if (filter) {
    await page.evaluate(() => window.stalls.splice(1));
    const started = Date.now();
    await page.fill(filter, query);
    await page.getByText(/^[\d,]+ matches$/).waitFor({ timeout: 120_000 });
    const stall = await page.evaluate(() => Math.max(...window.stalls));
    console.log(
      `  a text filter takes ${((Date.now() - started) / 1000).toFixed(1)} s; the longest stall is ${stall || "under 50"} ms`,
    );
  }
  await page.close();
}
await browser.close();
