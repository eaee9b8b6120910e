// The diff page.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { eventually, openPage, panelText, rows, selected, testOnEachHost } from "./pages.js";
import { append, build, samples, scratch } from "./sites.js";
import { flatTrace } from "./traces.js";

const site = build("compared", `${samples}/candidate`, "--baseline", `${samples}/baseline`);

testOnEachHost("a diff opens on its suspect, with the differences marked", async (t, host) => {
  const page = await openPage(t, site, diffOf("hold-queue"), { host });
  await eventually(() => selected(page).innerText(), /curl[\s\S]*first suspect/);
  await eventually(() => insertedText(page), /session/);

  await page.getByRole("link", { name: "Open in A" }).click();
  await eventually(() => panelText(page), /riverside/);
});

testOnEachHost("equal steps unfold, and a tab compares by index", async (t, host) => {
  const page = await openPage(t, site, `${diffOf("isbn-check")}#view=`, { host });
  await eventually(() => rows(page).last().getAttribute("class"), "row stretch");

  await page.getByText("equal steps", { exact: false }).last().click();
  await eventually(() => page.locator(".row.stretch").count(), 0);

  await page.getByRole("tab", { name: "By index" }).click();
  await eventually(() => kindsOfDifference(page), ["changed", "changed"]);

  await page.keyboard.press("e");
  await eventually(() => selected(page).innerText(), /^5/);
});

testOnEachHost("the details follow the view, and cut text is not the same", async (t, host) => {
  const ls = { command: "ls", result: "and so on ".repeat(40) };
  const pwd = { command: "pwd", result: "/work" };
  append(`cut-${host.length}/a.json`, runOf("a", true, [ls]));
  append(`cut-${host.length}/b.json`, runOf("b", false, [pwd, ls]));
  const cut = build("cut", join(scratch, `cut-${host.length}`), "--content", "preview");
  const [name] = readdirSync(join(scratch, "cut", "diffs"));

  const page = await openPage(t, cut, `diffs/${name}#line=1`, { host });
  await eventually(() => panelText(page), /A has no such step/);
  await page.getByRole("tab", { name: "By index" }).click();
  await eventually(() => panelText(page), /Open in A[\s\S]*Open in B/);

  await page.getByRole("tab", { name: "Aligned" }).click();
  await rows(page).last().click();
  await eventually(() => panelText(page), /Result \(only the start was kept\)/);
});

function runOf(id, passed, calls) {
  return flatTrace(id, calls, { "task.id": "t", "eval.passed": passed });
}

function diffOf(name) {
  return site.comparison.tasks.find(({ task }) => task === name).diff;
}

async function insertedText(page) {
  const insertions = await page.locator(".both ins").allInnerTexts();
  return insertions.join(" ");
}

async function kindsOfDifference(page) {
  const kinds = await rows(page).evaluateAll((all) => all.map((row) => row.classList[1]));
  return kinds.filter((kind) => kind !== "same");
}
