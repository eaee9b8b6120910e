// The run page: each view, filter and link.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { build, eventually, hosts, labels, open, rows, samples, selected, write } from "./support.js";

write("prices.toml", "[prices.claude-sonnet-4-5]\ninput = 3\ncache_read = 0.3\ncache_write = 3.75\noutput = 15");
const site = build("formats", `${samples}/formats`, "--config", "prices.toml");
const [timeout, session] = [site.pageOf("recovered-timeout"), site.pageOf("claude-code")];
const panel = (page) => page.locator("#panel").innerText();
const status = (page) => page.locator("#status").innerText();

for (const [where, host] of Object.entries(hosts)) {
  describe(`a run from ${where}`, () => {
    test("errors only keeps the error and its dimmed ancestor, and survives a reload", async (t) => {
      const page = await open(t, site, timeout, { host });
      await eventually(() => rows(page, "[role=treegrid]").count(), 13);
      await page.getByLabel("Errors only").check();
      await page.reload();
      await eventually(
        () => rows(page).evaluateAll((all) => all.map((row) => row.className)),
        ["row agent is-fine dimmed", "row tool is-recovered"],
      );
    });

    test("slow is by self time unless duration is chosen", async (t) => {
      const page = await open(t, site, timeout, { host });
      await page.getByLabel("Slow threshold").fill("5");
      await eventually(() => status(page), "1 match");
      await page.getByLabel("Slow by").selectOption("duration");
      await eventually(() => status(page), "2 matches");
    });

    test("search looks inside results and marks the match", async (t) => {
      const page = await open(t, site, timeout, { host });
      await page.getByLabel("Search this run").fill("RIVERSIDE");
      await eventually(() => labels(page), ["invoke_agent maintainer", "bash"]);
      await rows(page).last().click();
      await eventually(() => page.locator("#panel mark").allTextContents(), ["riverside"]);
      await page.getByLabel("Search this run").fill("no such words");
      await page.getByText("No span matches these filters.").waitFor();
    });

    test("rows fold one by one and all at once", async (t) => {
      const page = await open(t, site, session, { host });
      await page.getByRole("button", { name: "Fold all" }).click();
      await eventually(() => labels(page), ["session", "turn 1", "turn 2"]);
      await rows(page).last().locator(".twisty").click();
      await eventually(async () => (await labels(page)).slice(3, 6), ["chat", "Agent", "subagent"]);
    });

    test("a copied link opens its span, and another its turn", async (t) => {
      const page = await open(t, site, session, { host });
      await page.evaluate(() => {
        navigator.clipboard.writeText = async (text) => Object.assign(window, { copied: text });
      });
      await rows(page).filter({ hasText: "Grep" }).click();
      await eventually(() => panel(page), /"pattern": "open_days"/);
      await page.getByRole("button", { name: "Copy as Markdown" }).click();
      assert.match(await page.evaluate(() => window.copied), /^### `Grep open_days`[\s\S]*```\ncatalogue\/fees.py/);
      await page.getByRole("button", { name: "Copy link" }).click();
      const link = await page.evaluate(() => window.copied);
      await page.goto("about:blank");
      await page.goto(link);
      await eventually(() => selected(page).innerText(), /Grep/);
      await page.goto(link.replace(/#.*/, "#turn=2"));
      await eventually(() => selected(page).innerText(), /turn 2/);
    });

    test("keys move, fold, find errors and explain themselves", async (t) => {
      const page = await open(t, site, session, { host });
      const after = async (key, expected) => {
        await page.keyboard.press(key);
        await eventually(() => selected(page).locator(".label").innerText(), expected);
      };
      await rows(page).first().waitFor();
      await after("j", "session");
      await after("e", "Bash");
      await after("k", "chat");
      await after("ArrowLeft", "turn 1");
      await after("ArrowLeft", "turn 1");
      await after("ArrowDown", "turn 2");
      await page.keyboard.press("?");
      await page.getByRole("dialog").getByText("Next error").waitFor();
      await page.keyboard.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await page.keyboard.press("/");
      await eventually(() => page.evaluate(() => document.activeElement.id), "q");
    });

    test("dragging on the strip zooms, and a click selects", async (t) => {
      const page = await open(t, site, session, { host });
      const { x, y, width } = await page.locator("canvas").boundingBox();
      await page.mouse.move(x + width * 0.8, y + 12);
      await page.mouse.down();
      await page.mouse.move(x + width * 0.99, y + 12);
      await page.mouse.up();
      await eventually(async () => (await labels(page)).slice(0, 3), ["session", "turn 2", "Agent"]);
      await page.getByRole("button", { name: "Reset zoom" }).click();
      await page.mouse.click(x + width * 0.3, y + 24);
      await eventually(() => selected(page).innerText(), /curl/);
    });

    test("the transcript shows Markdown, and a call shows its history", async (t) => {
      const page = await open(t, site, `${site.pageOf("genai.pb")}#view=transcript`, { host });
      await eventually(
        () => page.locator(".transcript .user").allInnerTexts(),
        ["搜索“红楼梦”没有结果。Titles in Chinese are not found by the search."],
      );
      await page.mouse.move(600, 700);
      await eventually(
        () => page.mouse.wheel(0, 2000).then(() => page.locator(".markdown strong").allInnerTexts()),
        ["5 tests"],
      );
      await page.locator(".entry-head").last().click();
      await page.getByText(/\d+ earlier messages/).click();
      await eventually(() => panel(page), /Tool call: read_file/);
    });

    test("model calls sort, and the order is in the link", async (t) => {
      const page = await open(t, site, site.pageOf("dsh"), { host });
      await page.getByRole("tab", { name: "Model calls" }).click();
      await page.getByRole("button", { name: "Output" }).click();
      await page.reload();
      await eventually(() => rows(page).last().innerText(), /recovered/);
      const outputs = (await rows(page).locator(":scope > :nth-child(8)").allInnerTexts()).slice(0, 5).map(Number);
      assert.deepEqual(
        outputs,
        outputs.toSorted((a, b) => b - a),
      );
    });

    test("an edited price changes the cost of each step", async (t) => {
      const page = await open(t, site, `${timeout}#view=cost&group=step`, { host });
      await eventually(() => rows(page).count(), 6);
      await page.getByLabel("Output price").fill("1015");
      await page.getByText("At your prices: $1.03, against $0.1044").waitFor();
      await page.getByRole("button", { name: "Reset prices" }).click();
      await eventually(() => page.getByLabel("Output price").inputValue(), "15");
    });

    test("a finding links to its step, and a run to its diffs", async (t) => {
      const page = await open(t, site, site.pageOf("dsh"), { host });
      await page.getByRole("link", { name: "Show step" }).click();
      await eventually(() => panel(page), /RATE_LIMIT: Too many requests/);
      await page.locator("#related a").first().click();
      await page.getByText("First divergence").waitFor();
    });

    test("hostile text runs nothing, in any row or view", async (t) => {
      const page = await open(t, site, site.pageOf("hostile"), { host });
      await eventually(() => rows(page).count(), 5);
      for (const row of await rows(page).all()) {
        await row.click();
        await page.locator("#panel .pairs").waitFor();
        await page.locator("#panel").hover();
      }
      await page.getByRole("tab", { name: "Transcript" }).click();
      await page.locator(".transcript").getByText("<script>window.hacked=1</script> [a link]").waitFor();
      assert.equal(await page.locator("main :is(img, script, svg), .markdown a").count(), 0);
      assert.equal(await page.evaluate(() => window.hacked), undefined);
    });
  });
}
