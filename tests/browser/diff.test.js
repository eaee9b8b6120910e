// The diff page.

import { eventually, openPage, panelText, rows, selected, testOnEachHost } from "./pages.js";
import { build, samples } from "./sites.js";

const site = build("compared", `${samples}/candidate`, "--baseline", `${samples}/baseline`);

testOnEachHost("a diff opens on its likely cause, with the differences marked", async (t, host) => {
  const page = await openPage(t, site, diffOf("hold-queue"), { host });
  await eventually(() => selected(page).innerText(), /curl[\s\S]*likely cause/);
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
