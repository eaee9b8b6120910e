// The benchmark's page timings. It runs in the folder where `cargo bench -- pages` built its sites.

import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const OPENINGS = 9;

const CASES = [
  {
    name: "a run of 1,000,000 spans",
    path: firstPageIn("million/runs"),
    filter: { input: "#q", query: "module_7.py" },
  },
  {
    name: "an index of 100,000 runs",
    path: "many/index.html",
    filter: { input: "#runs-q", query: "task-9999" },
  },
  {
    name: "a diff of 20,000 steps",
    path: firstPageIn("long-diff/diffs"),
  },
];

const browser = await launch();
const tinyTime = await medianTimeToRows(firstPageIn("tiny/runs"));
console.log(`a run of 13 spans shows its first rows in ${tinyTime.toFixed(0)} ms`);
for (const each of CASES) {
  await report(each);
}
await browser.close();

function firstPageIn(folder) {
  return `${folder}/${readdirSync(folder)[0]}`;
}

async function report({ name, path, filter }) {
  const ratio = (await medianTimeToRows(path)) / tinyTime;

  const { page } = await openTimed(path);
  await scrollToLastRow(page);
  const elements = await page.locator("*").count();
  console.log(
    `${name}: first rows ${ratio.toFixed(2)}x (at most 2x), ` +
      `${elements} elements (under 2,000), last row reached`,
  );

  if (filter) {
    await reportFilter(page, filter);
  }
  await page.close();
}

async function reportFilter(page, { input, query }) {
  await page.evaluate(() => {
    window.longestStall = 0;
  });
  const started = Date.now();
  await page.fill(input, query);
  await page.getByText(/^[\d,]+ matches$/).waitFor({ timeout: 120_000 });

  const stall = await page.evaluate(() => window.longestStall);
  const seconds = ((Date.now() - started) / 1000).toFixed(1);
  console.log(`  a text filter takes ${seconds} s; the longest stall is ${stall || "under 50"} ms`);
}

async function medianTimeToRows(path) {
  const times = [];
  while (times.length < OPENINGS) {
    const { page, timeToRows } = await openTimed(path);
    times.push(timeToRows);
    await page.close();
  }
  times.sort((a, b) => a - b);
  return times[Math.floor(OPENINGS / 2)];
}

/** Opens a page on a 2x screen, and gives the milliseconds from navigation to its first rows. */
async function openTimed(path) {
  const viewport = { width: 1360, height: 900 };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 2 });
  await page.addInitScript(observePage);
  await page.goto(String(pathToFileURL(path)));

  const time = await page.waitForFunction(() => window.timeToRows);
  return { page, timeToRows: await time.jsonValue() };
}

/** Runs in the page, before its own scripts. */
function observePage() {
  window.longestStall = 0;
  const stalls = new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) {
      window.longestStall = Math.max(window.longestStall, duration);
    }
  });
  stalls.observe({ type: "longtask" });

  const changes = new MutationObserver(() => {
    if (document.querySelector("[role=row]")) {
      window.timeToRows ??= performance.now();
    }
  });
  changes.observe(document, { childList: true, subtree: true });
}

async function scrollToLastRow(page) {
  const list = page.locator(".list:has([role=row])").first();
  await list.evaluate((element) => element.scrollTo(0, 1e9));
  const count = await list.getAttribute("aria-rowcount");
  await list.locator(`[aria-rowindex="${count}"]`).waitFor();
}
