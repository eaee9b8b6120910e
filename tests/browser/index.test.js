// The index: its first screen, its tables and its search.

import assert from "node:assert/strict";
import { eventually, openPage, panelText, rows, testOnEachHost } from "./pages.js";
import { build, samples } from "./sites.js";

const site = build("compared", `${samples}/candidate`, "--baseline", `${samples}/baseline`);

testOnEachHost("the first screen says what regressed, and why it cost more", async (t, host) => {
  const page = await openPage(t, site, "index.html", { host });
  const headlines = [
    "4 tasks regressed, 1 was fixed.",
    "cache misses from call 3 in 7 tasks",
    "curl failed",
    "What changed the bill",
  ];
  for (const text of headlines) {
    const box = await page.getByText(text).first().boundingBox();
    assert.ok(box.y < 800, text);
  }
  await page.locator("#notes strong", { hasText: "Nightly run." }).waitFor();

  await page.locator(".clusters").getByRole("link", { name: "Show", exact: true }).nth(1).click();
  await eventually(() => panelText(page), /Your session has expired/);
  await page.locator("#suspect", { hasText: "tool side" }).waitFor();
  await page.locator("#notes strong", { hasText: "200" }).waitFor();
});

testOnEachHost("a group of failures opens just its runs", async (t, host) => {
  const page = await openPage(t, site, "index.html", { host });
  await page.getByText("Why 5 runs did not pass").click();
  await page.locator(".failures").getByRole("link", { name: "2 runs" }).click();
  await eventually(() => names(page, "#runs"), ["due-date", "late-fees"]);
});

testOnEachHost("a failed trial opens with its checks, and links to the output", async (t, host) => {
  const trials = build("trials", `${samples}/formats/harbor`);
  const page = await openPage(t, trials, "index.html", { host });
  await page.locator(".failures").getByRole("link", { name: "overdue-report" }).click();
  await eventually(() => page.locator("#blame").innerText(), /test_lists_late_loans.*pandas/);
  await eventually(() => page.locator("#suspect").innerText(), /last wrote \/app\/report.py/);

  await page.getByRole("link", { name: "Show output" }).click();
  await eventually(() => panelText(page), /1 failed, 1 passed/);
});

testOnEachHost("figures and counts link to the rows behind them", async (t, host) => {
  const page = await openPage(t, site, "index.html", { host });
  await page.getByRole("link", { name: "1 fixed" }).click();
  await eventually(() => names(page, "#tasks"), ["child-card"]);

  await page.getByRole("link", { name: "7 runs", exact: true }).click();
  await eventually(() => rows(page, "#runs").count(), 7);
});

testOnEachHost("runs filter and sort, and open from the keyboard", async (t, host) => {
  const page = await openPage(t, site, "index.html", { host });
  await page.getByLabel("Which runs").selectOption("failed");
  await page.getByLabel("Filter runs").fill("L");
  await page.locator("#runs").getByRole("button", { name: "Run", exact: true }).click();
  await page.locator("#runs").getByRole("button", { name: "Run ↑" }).click();
  await page.getByLabel("Filter runs").fill("te-");
  await eventually(() => names(page, "#runs"), ["late-fees"]);

  for (const key of ["Escape", "j", "Enter"]) {
    await page.keyboard.press(key);
  }
  await page.getByRole("heading", { name: "late-fees" }).waitFor();
});

testOnEachHost("search finds Chinese text, a run id and a span id", async (t, host) => {
  const page = await openPage(t, site, "index.html", { host });
  const { id, name, suspects } = site.runs.find((run) => run.name === "renew-limit");
  await assertSearchFinds(page, id, [name]);
  await assertSearchFinds(page, suspects[0].span_id, [name]);
  await assertSearchFinds(page, "红楼梦", ["title-search", "title-search"]);

  await rows(page, "#hits").first().click();
  await eventually(() => page.locator("#panel mark").innerText(), "红楼梦");
});

function names(page, table) {
  return rows(page, table).locator(":scope > :first-child a").allInnerTexts();
}

async function assertSearchFinds(page, query, runs) {
  await page.getByLabel("Search all runs").fill(query);
  await eventually(() => page.locator("#hits mark").first().innerText(), query);
  await eventually(() => names(page, "#hits"), runs);
}
