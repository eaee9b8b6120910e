// Long lists and long text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build, elements, eventually, labels, open, rows, selected, trace, write } from "./support.js";

const calls = (count, result = () => "ok") => Array.from({ length: count }, (_, n) => [`job ${n + 1}`, result(n + 1)]);
const toEnd = (list) => list.evaluate((element) => element.scrollTo(0, 1e9));

// More rows than fit in the tallest element that the list allows itself.
write(
  "long/t.json",
  trace(
    "long",
    calls(200_000, (n) => (n === 199_000 ? "a needle" : "hay")),
  ),
);
const long = build("long-site", "long");

test("a long run keeps few elements and scrolls to its last row on a 2x screen", async (t) => {
  const page = await open(t, long, long.runs[0].page, { deviceScaleFactor: 2 });
  await rows(page).first().waitFor();
  await toEnd(page.getByRole("treegrid"));
  await eventually(() => rows(page).last().innerText(), /job 200000/);
  const [last, list] = [await rows(page).last().boundingBox(), await page.getByRole("treegrid").boundingBox()];
  assert.ok(Math.abs(last.y + last.height - list.y - list.height) < 2);
  assert.ok((await elements(page)) < 2000);
});

test("a link finds a far span, in the waterfall and in the transcript", async (t) => {
  const page = await open(t, long, `${long.runs[0].page}#span=s150000`);
  await eventually(() => selected(page).innerText(), /job 150000/);
  const [row, list] = [await selected(page).boundingBox(), await page.getByRole("treegrid").boundingBox()];
  assert.ok(row.y >= list.y && row.y + row.height <= list.y + list.height);
  await page.getByRole("tab", { name: "Transcript" }).click();
  await page.locator(".entry", { hasText: "job 150000" }).waitFor();
  await eventually(
    () => toEnd(page.locator(".transcript")).then(() => page.locator(".entry").last().innerText()),
    /job 150[3-9]/,
  );
  assert.ok((await elements(page)) < 2000);
});

test("a search shows its progress, can be cancelled, and finds a far result", async (t) => {
  const page = await open(t, long, long.runs[0].page);
  await page.getByLabel("Search this run").fill("needl");
  await page.getByRole("button", { name: "Cancel" }).click();
  await eventually(() => page.locator("#status").innerText(), "Stopped at 0 matches");
  await page.getByLabel("Search this run").fill("needle");
  await eventually(() => labels(page), ["long", "bash"]);
});

test("a 5 MB result opens cut, and says so", async (t) => {
  write("big/t.json", trace("big", [["cat log", "a line of the log\n".repeat(300_000)]]));
  const site = build("big-site", "big");
  const page = await open(t, site, `${site.runs[0].page}#span=s1`);
  await page.getByText("5,394,000 more characters.").waitFor();
  await page.getByRole("button", { name: "Show more" }).click();
  await page.getByText("5,294,000 more characters.").waitFor();
});

test("a long index and a long diff are virtual too", async (t) => {
  const [a, b] = [calls(20_000), calls(20_000).filter((_, n) => n % 3 !== 1)];
  const small = Array.from({ length: 5000 }, (_, n) => trace(`run-${n}`, []));
  write("many/t.jsonl", [trace("a", a, { "task.id": "t" }), trace("b", b, { "task.id": "t" }), ...small].join(""));
  const page = await open(t, build("many-site", "many"), "index.html");
  await page.locator("#runs").getByRole("link", { name: "diff" }).first().waitFor();
  await toEnd(page.locator("#runs .list"));
  await eventually(() => rows(page, "#runs").last().innerText(), /run-4999/);
  assert.ok((await elements(page)) < 2000);
  await page.getByLabel("Filter runs").fill("t t.jsonl");
  await page.locator("#runs").getByRole("link", { name: "diff" }).first().click();
  await selected(page).waitFor();
  await toEnd(page.locator("#lines .list"));
  await eventually(() => rows(page).last().innerText(), /job 20000/);
  assert.ok((await elements(page)) < 2000);
});
