// The type checker takes an unknown name for the window's, if the window has one. So if a function
// of ours were called `close`, its callers would still pass once it was deleted.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "./chromium.js";

const ASSETS = fileURLToPath(new URL("../../templates/assets", import.meta.url));

/** A function or a class anywhere, or a variable at the top of a module. */
const DECLARATION =
  /^(?: *(?:export )?(?:async )?(?:function|class)|(?:export )?const|let) (\w+)/gm;

test("no function, class or module variable has the name of a browser's global", async (t) => {
  const names = declaredNames();
  assert.ok(names.includes("closePanel"));

  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const clashes = await page.evaluate((ours) => ours.filter((name) => name in window), names);
  assert.deepEqual(clashes, []);
});

function declaredNames() {
  const files = readdirSync(ASSETS, { recursive: true }).filter((file) => file.endsWith(".js"));
  const names = [];
  for (const file of files) {
    const source = readFileSync(join(ASSETS, file), "utf8");
    for (const [, name] of source.matchAll(DECLARATION)) {
      names.push(name);
    }
  }
  return names;
}
