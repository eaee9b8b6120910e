// Every view is accessible in both themes and fits a phone, and the script stays small.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { openPage } from "./pages.js";
import { build, samples, scratch } from "./sites.js";

const site = build("all", samples, "--baseline", `${samples}/baseline`);
const run = site.pageOf("dsh");

/** A view is ready to be checked when the page has an element that matches `ready`. */
const VIEWS = [
  { name: "index", path: "index.html#search=policy", ready: "#hits [role=row]" },
  {
    name: "waterfall",
    path: `${run}#span=turn-1-step-1-attempt-1&slow=0.3`,
    ready: "#panel .part",
  },
  { name: "failed run", path: site.pageOf("candidate/late-fees"), ready: "#suspect .evidence" },
  { name: "transcript", path: `${run}#view=transcript`, ready: ".entry" },
  { name: "model calls", path: `${run}#view=calls`, ready: "[role=row]" },
  { name: "cost", path: `${run}#view=cost`, ready: "[role=row]" },
  { name: "diff", path: `${site.comparison.tasks[0].diff}#line=5`, ready: ".both .code" },
];

const SCREENS = [
  { colorScheme: "light", width: 1360 },
  { colorScheme: "dark", width: 1360 },
  { colorScheme: "light", width: 380 },
];

for (const { name, path, ready } of VIEWS) {
  for (const { colorScheme, width } of SCREENS) {
    test(`${name}, ${colorScheme}, ${width} px wide`, async (t) => {
      const page = await openPage(t, site, path, { colorScheme, viewport: { width, height: 800 } });
      await page.locator(ready).first().waitFor();

      assert.deepEqual(await seriousViolations(page), []);
      assert.equal(await sidewaysOverflow(page), 0);
    });
  }
}

test("the script is under 40 KB gzipped", () => {
  const folder = join(scratch, site.name, "assets");
  const script = readdirSync(folder).find((name) => name.endsWith(".js"));
  const size = gzipSync(readFileSync(join(folder, script))).length;
  assert.ok(size < 40_000, `${size} bytes`);
});

async function seriousViolations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

function sidewaysOverflow(page) {
  return page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth);
}
