// The run page's waterfall: its filters, folds, links and keys, and the strip above it.

import assert from "node:assert/strict";
import {
  eventually,
  labels,
  openPage,
  panelText,
  rows,
  selected,
  statusText,
  testOnEachHost,
} from "./pages.js";
import { build, samples } from "./sites.js";

const site = build("formats", `${samples}/formats`);
const timeoutRun = site.pageOf("recovered-timeout");
const sessionRun = site.pageOf("claude-code");

testOnEachHost("errors only keeps the dimmed ancestor, and survives a reload", async (t, host) => {
  const page = await openPage(t, site, timeoutRun, { host });
  await eventually(() => rows(page, "[role=treegrid]").count(), 13);
  await page.getByLabel("Errors only").check();
  await page.reload();
  await eventually(
    () => rows(page).evaluateAll((all) => all.map((row) => row.className)),
    ["row agent is-fine dimmed", "row tool is-recovered"],
  );
});

testOnEachHost("slow is by self time unless duration is chosen", async (t, host) => {
  const page = await openPage(t, site, timeoutRun, { host });
  await page.getByLabel("Slow threshold").fill("5");
  await eventually(() => statusText(page), "1 match");

  await page.getByLabel("Slow by").selectOption("duration");
  await eventually(() => statusText(page), "2 matches");
});

testOnEachHost("search looks inside results and marks the match", async (t, host) => {
  const page = await openPage(t, site, timeoutRun, { host });
  await page.getByLabel("Search this run").fill("RIVERSIDE");
  await eventually(() => labels(page), ["invoke_agent maintainer", "bash"]);

  await rows(page).last().click();
  await eventually(() => page.locator("#panel mark").allTextContents(), ["riverside"]);

  await page.getByLabel("Search this run").fill("no such words");
  await page.getByText("No span matches these filters.").waitFor();
});

testOnEachHost("rows fold one by one and all at once", async (t, host) => {
  const page = await openPage(t, site, sessionRun, { host });
  await page.getByRole("button", { name: "Fold all" }).click();
  await eventually(() => labels(page), ["session", "turn 1", "turn 2"]);

  await rows(page).last().locator(".twisty").click();
  await eventually(() => someLabels(page, 3, 6), ["chat", "Agent", "subagent"]);
});

testOnEachHost("a copied link opens its span, and another its turn", async (t, host) => {
  const page = await openPage(t, site, sessionRun, { host });
  await catchCopies(page);
  await rows(page).filter({ hasText: "Grep" }).click();
  await eventually(() => panelText(page), /"pattern": "open_days"/);

  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  assert.match(await lastCopy(page), /^### `Grep open_days`[\s\S]*```\ncatalogue\/fees.py/);

  await page.getByRole("button", { name: "Copy link" }).click();
  const link = await lastCopy(page);
  await page.goto("about:blank");
  await page.goto(link);
  await eventually(() => selected(page).innerText(), /Grep/);

  await page.goto(link.replace(/#.*/, "#turn=2"));
  await eventually(() => selected(page).innerText(), /turn 2/);
});

testOnEachHost("keys move, fold, find errors and explain themselves", async (t, host) => {
  const page = await openPage(t, site, sessionRun, { host });
  await rows(page).first().waitFor();
  await assertKeySelects(page, "j", "session");
  await assertKeySelects(page, "e", "Bash");
  await assertKeySelects(page, "k", "chat");
  await assertKeySelects(page, "ArrowLeft", "turn 1");
  await assertKeySelects(page, "ArrowLeft", "turn 1");
  await assertKeySelects(page, "ArrowDown", "turn 2");

  await page.keyboard.press("?");
  await page.getByRole("dialog").getByText("Next error").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await page.keyboard.press("/");
  await eventually(() => page.evaluate(() => document.activeElement.id), "q");
});

testOnEachHost("dragging on the strip zooms, and a click selects", async (t, host) => {
  const page = await openPage(t, site, sessionRun, { host });
  const { x, y, width } = await page.locator("canvas").boundingBox();
  await page.mouse.move(x + width * 0.8, y + 12);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.99, y + 12);
  await page.mouse.up();
  await eventually(() => someLabels(page, 0, 3), ["session", "turn 2", "Agent"]);

  await page.getByRole("button", { name: "Reset zoom" }).click();
  await page.mouse.click(x + width * 0.3, y + 24);
  await eventually(() => selected(page).innerText(), /curl/);
});

async function someLabels(page, start, end) {
  const all = await labels(page);
  return all.slice(start, end);
}

async function assertKeySelects(page, key, label) {
  await page.keyboard.press(key);
  await eventually(() => selected(page).locator(".label").innerText(), label);
}

/** Keeps what the page copies for `lastCopy`, in place of the clipboard. */
function catchCopies(page) {
  return page.evaluate(() => {
    navigator.clipboard.writeText = async (text) => {
      window.copied = text;
    };
  });
}

function lastCopy(page) {
  return page.evaluate(() => window.copied);
}
