// An open page follows a watch without losing its place.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import {
  eventually,
  labels,
  openPage,
  rows,
  scrollList,
  scrollToEnd,
  selected,
  testOnEachHost,
  WEB_HOST,
} from "./pages.js";
import { append, build, readSite, samples, watch } from "./sites.js";
import { harnessHeader, harnessTurn } from "./traces.js";

testOnEachHost("a log grows frame by frame under a page", async (t, host) => {
  const { log, watcher, site } = await watchThreeTurns(t, host === WEB_HOST ? "served" : "local");
  const page = await openPage(t, site, `${site.runs[0].page}#span=c2-5`, { host });
  const list = page.getByRole("treegrid");

  // The reader folds a turn, sets a control and scrolls.
  await selected(page).waitFor();
  await scrollList(list, 0);
  await rows(page).nth(1).locator(".twisty").click();
  await page.getByLabel("Slow by").selectOption("duration");
  await scrollList(list, 333);

  // Half a frame is a warning, and not an error.
  const fourthTurn = harnessTurn(4);
  append(log, fourthTurn.subarray(0, 1500));
  await page.getByText("cut-off file").waitFor();
  await page.locator("#running").waitFor();
  assert.equal(await page.locator(".is-error").count(), 0);

  // The rest of it adds rows, and the reader's place stays.
  append(log, fourthTurn.subarray(1500));
  await eventually(() => list.getAttribute("aria-rowcount"), "95");
  await eventually(() => list.evaluate((element) => element.scrollTop), 333);
  assert.match(await selected(page).innerText(), /job 2-5/);
  assert.equal(await page.getByLabel("Slow by").inputValue(), "duration");

  // A list that is at its end follows the end.
  await scrollToEnd(list);
  append(log, harnessTurn(5));
  await eventually(() => list.getAttribute("aria-rowcount"), "126");
  await eventually(() => rows(page).last().innerText(), /job 5-10/);

  // A filter takes in new rows.
  await page.getByLabel("Search this run").fill("job 6-3");
  await page.getByText("No span matches").waitFor();
  append(log, harnessTurn(6));
  await eventually(() => labels(page), ["session", "turn 6", "step 3", "bash"]);

  watcher.kill("SIGINT");
  await page.locator("#live").waitFor({ state: "hidden" });
  await assertNoPolling(page);
});

test("a site left by build does not poll", async (t) => {
  const site = build("still", `${samples}/formats/flat`);
  const page = await openPage(t, site, "index.html", { host: WEB_HOST });
  await eventually(() => hasPolled(page), true);
  await assertNoPolling(page);
});

async function watchThreeTurns(t, folder) {
  const log = `${folder}/session.v4.jsonl.zstd`;
  append(log, Buffer.concat([harnessHeader(), harnessTurn(1), harnessTurn(2), harnessTurn(3)]));

  const name = `${folder}-site`;
  const watcher = watch(name, folder);
  t.after(() => watcher.kill());
  await once(watcher.stdout, "data");
  return { log, watcher, site: readSite(name) };
}

function hasPolled(page) {
  return page.evaluate(() => performance.getEntries().some(({ name }) => name.includes("live.js")));
}

async function assertNoPolling(page) {
  await assert.rejects(page.waitForRequest(/live\.js/, { timeout: 1500 }));
}
