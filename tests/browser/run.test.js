// The rest of the run page: the transcript, the model calls, the costs and the findings.

import assert from "node:assert/strict";
import { eventually, openPage, panelText, rows, testOnEachHost } from "./pages.js";
import { append, build, samples } from "./sites.js";

const PRICES = `[prices.claude-sonnet-4-5]
input = 3
cache_read = 0.3
cache_write = 3.75
output = 15`;

append("prices.toml", PRICES);
const site = build("formats", `${samples}/formats`, "--config", "prices.toml");
const timeoutRun = site.pageOf("recovered-timeout");

testOnEachHost("the transcript shows Markdown, and a call shows its history", async (t, host) => {
  const page = await openPage(t, site, `${site.pageOf("genai.pb")}#view=transcript`, { host });
  await eventually(
    () => page.locator(".transcript .user").allInnerTexts(),
    ["搜索“红楼梦”没有结果。Titles in Chinese are not found by the search."],
  );

  await page.mouse.move(600, 700);
  await eventually(async () => {
    await page.mouse.wheel(0, 2000);
    return page.locator(".markdown strong").allInnerTexts();
  }, ["5 tests"]);

  await page.locator(".entry-head").last().click();
  await page.getByText(/\d+ earlier messages/).click();
  const more = page.locator("#panel .more");
  await more.waitFor();
  while ((await more.count()) > 0) {
    await more.evaluateAll((buttons) => buttons[0]?.click());
  }
  await eventually(() => panelText(page), /Tool call: read_file/);
});

testOnEachHost("a long history from a pool has every message in order", async (t, host) => {
  const messages = Array.from({ length: 1101 }, (_, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content: `message-${index}`,
  }));
  const events = [{ event: "model", uuid: "call", model: "m", input_refs: [[0, 1101]] }];
  const sample = { id: 1, epoch: 1, events, events_data: { messages } };
  const log = { version: 2, eval: { task: "t" }, samples: [sample] };
  append(`pool-${host}.json`, JSON.stringify(log));
  const pooled = build(`pool-${host}`, `pool-${host}.json`);

  const page = await openPage(t, pooled, `${pooled.runs[0].page}#span=call`, { host });
  await page.getByText(/1,100 earlier messages/).click();
  const more = page.locator("#panel .more");
  await more.waitFor();
  while ((await more.count()) > 0) {
    await more.evaluateAll((buttons) => buttons[0]?.click());
  }
  await eventually(
    async () => (await panelText(page)).match(/message-\d+/g),
    messages.map((message) => message.content),
  );
});

testOnEachHost("model calls sort, and the order is in the link", async (t, host) => {
  const page = await openPage(t, site, site.pageOf("dsh"), { host });
  await page.getByRole("tab", { name: "Model calls" }).click();
  await page.getByRole("button", { name: "Output" }).click();
  await page.reload();
  await eventually(() => rows(page).last().innerText(), /recovered/);

  const cells = await rows(page).locator(":scope > :nth-child(8)").allInnerTexts();
  const outputs = cells.slice(0, 5).map(Number);
  const descending = outputs.toSorted((a, b) => b - a);
  assert.deepEqual(outputs, descending);
});

testOnEachHost("an edited price changes the cost of each step", async (t, host) => {
  const page = await openPage(t, site, `${timeoutRun}#view=cost&group=step`, { host });
  await eventually(() => rows(page).count(), 6);

  await page.getByLabel("Output price").fill("1015");
  await page.getByText("At your prices: $1.03, against $0.1044").waitFor();
  await page.getByRole("button", { name: "Reset prices" }).click();
  await eventually(() => page.getByLabel("Output price").inputValue(), "15");
});

testOnEachHost("a finding links to its step, and a run to its diffs", async (t, host) => {
  const page = await openPage(t, site, site.pageOf("dsh"), { host });
  await page.getByRole("link", { name: "Show step" }).click();
  await eventually(() => panelText(page), /RATE_LIMIT: Too many requests/);

  await page.locator("#related a").first().click();
  await page.getByText("First divergence").waitFor();
});

testOnEachHost("hostile text runs nothing, in any row or view", async (t, host) => {
  const page = await openPage(t, site, site.pageOf("hostile"), { host });
  await eventually(() => rows(page).count(), 5);
  for (const row of await rows(page).all()) {
    await row.click();
    await page.locator("#panel .pairs").waitFor();
    await page.locator("#panel").hover();
  }
  await page.getByRole("tab", { name: "Transcript" }).click();
  await page
    .locator(".transcript")
    .getByText("<script>window.hacked=1</script> [a link]")
    .waitFor();
  assert.equal(await page.locator("main :is(img, script, svg), .markdown a").count(), 0);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});
