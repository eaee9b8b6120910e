// Every view is accessible in both themes and fits a phone, and the script stays small.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { build, hosts, open, samples } from "./support.js";

const site = build("all", samples, "--baseline", `${samples}/baseline`);
const run = site.pageOf("dsh");
const views = {
  index: ["index.html#search=policy", "#hits [role=row]"],
  waterfall: [`${run}#span=turn-1-step-1-attempt-1&slow=0.3`, "#panel .part"],
  "failed run": [site.pageOf("candidate/late-fees"), "#blame .evidence"],
  transcript: [`${run}#view=transcript`, ".entry"],
  "model calls": [`${run}#view=calls`, "[role=row]"],
  cost: [`${run}#view=cost`, "[role=row]"],
  diff: [`${site.comparison.tasks[0].diff}#line=5`, ".both .code"],
};

for (const [name, [path, ready]] of Object.entries(views)) {
  for (const [colorScheme, width] of [
    ["light", 1360],
    ["dark", 1360],
    ["light", 380],
  ]) {
    test(`${name}, ${colorScheme}, ${width} px wide`, async (t) => {
      const page = await open(t, site, path, { colorScheme, viewport: { width, height: 800 } });
      await page.locator(ready).first().waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
      );
      assert.equal(
        await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth),
        0,
      );
    });
  }
}

test("the script is under 40 KB gzipped", () => {
  const folder = new URL("all/assets/", hosts["file://"]);
  const script = readdirSync(folder).find((name) => name.endsWith(".js"));
  assert.ok(gzipSync(readFileSync(new URL(script, folder))).length < 40_000);
});
