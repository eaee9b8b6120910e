// Long lists and long text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, labels, openPage, rows, scrollToEnd, selected, statusText } from "./pages.js";
import { append, build } from "./sites.js";
import { flatTrace, jobs } from "./traces.js";

const longSite = buildLongRun();
const longRun = longSite.runs[0].page;

test("a long run keeps few elements and scrolls to its last row on a 2x screen", async (t) => {
  const page = await openPage(t, longSite, longRun, { deviceScaleFactor: 2 });
  await rows(page).first().waitFor();
  await scrollToEnd(page.getByRole("treegrid"));
  await eventually(() => rows(page).last().innerText(), /job 200000/);

  const lastRow = await edgesOf(rows(page).last());
  const list = await edgesOf(page.getByRole("treegrid"));
  assert.ok(Math.abs(lastRow.bottom - list.bottom) < 2);
  await assertFewElements(page);
});

test("a link finds a far span, in the waterfall and in the transcript", async (t) => {
  const page = await openPage(t, longSite, `${longRun}#span=s150000`);
  await eventually(() => selected(page).innerText(), /job 150000/);
  const row = await edgesOf(selected(page));
  const list = await edgesOf(page.getByRole("treegrid"));
  assert.ok(row.top >= list.top && row.bottom <= list.bottom);

  await page.getByRole("tab", { name: "Transcript" }).click();
  await page.locator(".entry", { hasText: "job 150000" }).waitFor();
  await eventually(async () => {
    await scrollToEnd(page.locator(".transcript"));
    return page.locator(".entry").last().innerText();
  }, /job 150[3-9]/);
  await assertFewElements(page);
});

test("a search shows its progress, can be cancelled, and finds a far result", async (t) => {
  const page = await openPage(t, longSite, longRun);
  await page.getByLabel("Search this run").fill("needl");
  await page.getByRole("button", { name: "Cancel" }).click();
  await eventually(() => statusText(page), "Stopped at 0 matches");

  await page.getByLabel("Search this run").fill("needle");
  await eventually(() => labels(page), ["long", "bash"]);
});

test("a 5 MB result opens cut, and says so", async (t) => {
  const result = "a line of the log\n".repeat(300_000);
  append("big/t.json", flatTrace("big", [{ command: "cat log", result }]));
  const site = build("big-site", "big");

  const page = await openPage(t, site, `${site.runs[0].page}#span=s1`);
  await page.getByText("5,394,000 more characters.").waitFor();
  await page.getByRole("button", { name: "Show more" }).click();
  await page.getByText("5,294,000 more characters.").waitFor();
});

test("a long index and a long diff are virtual too", async (t) => {
  const page = await openPage(t, buildManyRuns(), "index.html");
  const diffLink = page.locator("#runs").getByRole("link", { name: "diff" }).first();
  await diffLink.waitFor();
  await scrollToEnd(page.locator("#runs .list"));
  await eventually(() => rows(page, "#runs").last().innerText(), /run-4999/);
  await assertFewElements(page);

  await page.getByLabel("Filter runs").fill("t t.jsonl");
  await diffLink.click();
  await selected(page).waitFor();
  await scrollToEnd(page.locator("#lines .list"));
  await eventually(() => rows(page).last().innerText(), /job 20000/);
  await assertFewElements(page);
});

test("clearing a search whose hits were scrolled leaves the index working", async (t) => {
  append("hits/t.json", flatTrace("hits", jobs(300)));
  const page = await openPage(t, build("hits-site", "hits"), "index.html#search=job");
  await page.getByText("300 hits", { exact: true }).waitFor();
  await scrollToEnd(page.locator("#hits .list"));
  await eventually(() => rows(page, "#hits").last().innerText(), /job 300/);

  await page.getByLabel("Search all runs").fill("");
  await page.locator("#results").waitFor({ state: "hidden" });
  await page.getByLabel("Search all runs").fill("job 300");
  await page.getByText("1 hit", { exact: true }).waitFor();
});

/** More rows than fit in the tallest element that the list allows itself. */
function buildLongRun() {
  const calls = jobs(200_000, "hay");
  calls[198_999].result = "a needle";
  append("long/t.json", flatTrace("long", calls));
  return build("long-site", "long");
}

/** Two long runs of one task, and thousands of empty ones. */
function buildManyRuns() {
  const allJobs = jobs(20_000);
  const twoInThree = allJobs.filter((_job, index) => index % 3 !== 1);
  const traces = [
    flatTrace("a", allJobs, { "task.id": "t" }),
    flatTrace("b", twoInThree, { "task.id": "t" }),
  ];
  for (let number = 0; number < 5000; number++) {
    traces.push(flatTrace(`run-${number}`, []));
  }
  append("many/t.jsonl", traces.join(""));
  return build("many-site", "many");
}

async function edgesOf(locator) {
  const { y, height } = await locator.boundingBox();
  return { top: y, bottom: y + height };
}

async function assertFewElements(page) {
  const count = await page.locator("*").count();
  assert.ok(count < 2000, `${count} elements`);
}
