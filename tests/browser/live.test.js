// An open page follows a watch without losing its place.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { build, eventually, hosts, labels, open, rows, samples, selected, summaryOf, watch, write } from "./support.js";

/** A zstd frame that holds these records uncompressed. */
function frame(records) {
  const [text, header] = [
    Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join("")),
    Buffer.alloc(9),
  ];
  header.set([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38]);
  header.writeUIntLE((text.length << 3) | 1, 6, 3);
  return Buffer.concat([header, text]);
}

/** A DeepSeek Harness turn of ten steps: 31 rows. */
function turn(number) {
  const step = (step) => [
    ["step/start", { turn: number, step }],
    ["assistant/message", { message: {}, usage: { inputTokens: 10, outputTokens: 5 } }],
    ["tool/call", { callId: `c${number}-${step}`, name: "bash", arguments: `{"command":"job ${number}-${step}"}` }],
    ["tool/result", { message: { source: { callId: `c${number}-${step}` }, content: "ok" } }],
    ["step/end", {}],
  ];
  const events = [["turn/start", { turn: number }], ...[1, 2, 3, 4, 5, 6, 7, 8, 9, 10].flatMap(step), ["turn/end", {}]];
  return frame(
    events.map(([type, data], n) => ({
      type,
      data,
      seq: number * 100 + n,
      time: 1796000000000 + number * 1e5 + n * 100,
    })),
  );
}

for (const [index, [where, host]] of Object.entries(hosts).entries()) {
  test(`a log grows frame by frame under a page from ${where}`, async (t) => {
    const [log, name] = [`live-${index}/session.v4.jsonl.zstd`, `live-site-${index}`];
    write(
      log,
      Buffer.concat([
        frame([{ type: "session", version: 4, id: "s", createdAt: 1796000000000 }]),
        turn(1),
        turn(2),
        turn(3),
      ]),
    );
    const watcher = watch(name, `live-${index}`);
    t.after(() => watcher.kill());
    await once(watcher.stdout, "data");
    const site = summaryOf(name);
    const page = await open(t, site, `${site.runs[0].page}#span=c2-5`, { host });
    const list = page.getByRole("treegrid");
    const count = () => list.getAttribute("aria-rowcount");

    await selected(page).waitFor();
    await list.evaluate((element) => element.scrollTo(0, 0));
    await rows(page).nth(1).locator(".twisty").click();
    await page.getByLabel("Slow by").selectOption("duration");
    await list.evaluate((element) => element.scrollTo(0, 333));
    const next = turn(4);
    write(log, next.subarray(0, 1500), "a");
    await page.getByText("cut-off file").waitFor();
    await page.locator("#running").waitFor();
    assert.equal(await page.locator(".is-error").count(), 0);
    write(log, next.subarray(1500), "a");
    await eventually(count, "95");
    await eventually(() => list.evaluate((element) => element.scrollTop), 333);
    assert.match(await selected(page).innerText(), /job 2-5/);
    assert.equal(await page.getByLabel("Slow by").inputValue(), "duration");

    await list.evaluate((element) => element.scrollTo(0, 1e6));
    write(log, turn(5), "a");
    await eventually(count, "126");
    await eventually(() => rows(page).last().innerText(), /job 5-10/);
    await page.getByLabel("Search this run").fill("job 6-3");
    await page.getByText("No span matches").waitFor();
    write(log, turn(6), "a");
    await eventually(() => labels(page), ["session", "turn 6", "step 3", "bash"]);

    watcher.kill("SIGINT");
    await page.locator("#live").waitFor({ state: "hidden" });
    await assertQuiet(page);
  });
}

async function assertQuiet(page) {
  await assert.rejects(page.waitForRequest(/live\.js/, { timeout: 1500 }));
}

test("a site left by build does not poll", async (t) => {
  const page = await open(t, build("still", `${samples}/formats/flat`), "index.html", { host: hosts["a sub-path"] });
  await eventually(
    () => page.evaluate(() => performance.getEntries().some(({ name }) => name.includes("live.js"))),
    true,
  );
  await assertQuiet(page);
});
