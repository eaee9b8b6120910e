// The index and the diff page.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { build, eventually, hosts, open, rows, samples, selected } from "./support.js";

const site = build("compared", `${samples}/candidate`, "--baseline", `${samples}/baseline`);
const diffOf = (name) => site.comparison.tasks.find(({ task }) => task === name).diff;
const names = (page, table) => rows(page, table).locator(":scope > :first-child a").allInnerTexts();

for (const [where, host] of Object.entries(hosts)) {
  describe(`a batch from ${where}`, () => {
    test("the first screen says what regressed, where, and why it cost more", async (t) => {
      const page = await open(t, site, "index.html", { host });
      for (const text of [
        "4 tasks regressed, 1 was fixed.",
        "cache misses from call 3 in 7 tasks",
        "curl failed",
        "What changed the bill",
      ]) {
        assert.ok((await page.getByText(text).first().boundingBox()).y < 800, text);
      }
      await page.locator("#notes strong", { hasText: "Nightly run." }).waitFor();
      await page.locator(".clusters").getByRole("link", { name: "Show step" }).nth(1).click();
      await eventually(() => page.locator("#panel").innerText(), /Your session has expired/);
      await page.getByText("Likely failed on the tool side").waitFor();
      await page.locator("#notes strong", { hasText: "200" }).waitFor();
    });

    test("figures and counts link to the rows behind them", async (t) => {
      const page = await open(t, site, "index.html", { host });
      await page.getByRole("link", { name: "1 fixed" }).click();
      await eventually(() => names(page, "#tasks"), ["child-card"]);
      await page.getByRole("link", { name: "7 runs", exact: true }).click();
      await eventually(() => rows(page, "#runs").count(), 7);
    });

    test("runs filter and sort, and open from the keyboard", async (t) => {
      const page = await open(t, site, "index.html", { host });
      await page.getByLabel("Which runs").selectOption("failed");
      await page.getByLabel("Filter runs").fill("L");
      await page.locator("#runs").getByRole("button", { name: "Run", exact: true }).click();
      await page.locator("#runs").getByRole("button", { name: "Run ↑" }).click();
      await page.getByLabel("Filter runs").fill("te-");
      await eventually(() => names(page, "#runs"), ["late-fees"]);
      for (const key of ["Escape", "j", "Enter"]) await page.keyboard.press(key);
      await page.getByRole("heading", { name: "late-fees" }).waitFor();
    });

    test("search finds Chinese text, a run id and a span id", async (t) => {
      const page = await open(t, site, "index.html", { host });
      const { id, name, suspects } = site.runs.find((run) => run.name === "renew-limit");
      for (const [query, expected] of [
        [id, [name]],
        [suspects[0].span_id, [name]],
        ["红楼梦", ["title-search", "title-search"]],
      ]) {
        await page.getByLabel("Search all runs").fill(query);
        await eventually(() => page.locator("#hits mark").first().innerText(), query);
        await eventually(() => names(page, "#hits"), expected);
      }
      await rows(page, "#hits").first().click();
      await eventually(() => page.locator("#panel mark").innerText(), "红楼梦");
    });

    test("a diff opens on its likely cause, with the differences marked", async (t) => {
      const page = await open(t, site, diffOf("hold-queue"), { host });
      await eventually(() => selected(page).innerText(), /curl[\s\S]*likely cause/);
      await eventually(async () => (await page.locator(".both ins").allInnerTexts()).join(" "), /session/);
      await page.getByRole("link", { name: "Open in A" }).click();
      await eventually(() => page.locator("#panel").innerText(), /riverside/);
    });

    test("equal steps unfold, and the comparison by index is a switch away", async (t) => {
      const page = await open(t, site, `${diffOf("isbn-check")}#view=`, { host });
      const kinds = () => rows(page).evaluateAll((all) => all.map((row) => row.classList[1]));
      await eventually(async () => (await kinds()).at(-1), "stretch");
      await page.getByText("equal steps", { exact: false }).last().click();
      await eventually(async () => (await kinds()).includes("stretch"), false);
      await page.getByRole("tab", { name: "By index" }).click();
      await eventually(async () => (await kinds()).filter((kind) => kind !== "same"), ["changed", "changed"]);
      await page.keyboard.press("e");
      await eventually(() => selected(page).innerText(), /^5/);
    });
  });
}
