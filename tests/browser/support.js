// Building sites in a scratch folder, and opening them under watch for errors and stray requests.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/tracesite");
const scratch = mkdtempSync(join(tmpdir(), "tracesite-"));
const options = { cwd: scratch, env: { ...process.env, TRACESITE_CACHE: join(scratch, "cache") } };
export const samples = join(repository, "samples");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname.replace("/some/sub-path/", "/");
  const body = await readFile(join(scratch, path)).catch(() => null);
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain" }).end(body);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const browser = await launch();
after(async () => {
  await browser.close();
  server.close();
  rmSync(scratch, { recursive: true });
});

export const hosts = {
  "file://": `${pathToFileURL(scratch)}/`,
  "a sub-path": `http://127.0.0.1:${server.address().port}/some/sub-path/`,
};

export function write(name, content, flag = "w") {
  mkdirSync(dirname(join(scratch, name)), { recursive: true });
  writeFileSync(join(scratch, name), content, { flag });
}

/** Builds a site, and returns its summary with its name. */
export function build(name, ...args) {
  execFileSync(binary, ["build", "-o", name, ...args], options);
  return summaryOf(name);
}

export function summaryOf(name) {
  const summary = JSON.parse(readFileSync(join(scratch, name, "summary.json"), "utf8"));
  const pageOf = (file) => summary.runs.find((run) => run.files[0].includes(file)).page;
  return { ...summary, name, pageOf };
}

export function watch(name, input) {
  return spawn(binary, ["watch", input, "-o", name], { ...options, stdio: ["ignore", "pipe", "ignore"] });
}

/** Opens a page for one test, which fails if the console gets anything or a request leaves the site. */
export async function open(test, site, path, { host = hosts["file://"], ...settings } = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...settings });
  const [page, faults, root] = [await context.newPage(), [], `${host}${site.name}/`];
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url().startsWith(root) || faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(root + path);
  return page;
}

/** Waits for a value to come, and fails with the last one if it never does. */
export async function eventually(read, expected) {
  for (let tries = 1; ; tries++) {
    try {
      const actual = await read();
      return expected instanceof RegExp ? assert.match(actual, expected) : assert.deepEqual(actual, expected);
    } catch (error) {
      if (tries === 600) throw error;
      await new Promise((wake) => setTimeout(wake, 50));
    }
  }
}

export const rows = (page, within = "main") => page.locator(`${within} [role=row]`);
export const labels = (page) => rows(page).locator(".label").allTextContents();
export const selected = (page) => page.locator("[role=row][aria-selected=true]");
export const elements = (page) => page.locator("*").count();

/** A flat trace whose root has these tool calls, each as `[command, result]`, a second apart. */
export function trace(id, calls, rootAttributes = {}) {
  const span = (number, length, more) => ({
    span_id: `s${number}`,
    start_time_unix_nano: `${1796000000 + number}000000000`,
    end_time_unix_nano: `${1796000000 + number + length}000000000`,
    ...more,
  });
  const call = ([command, result], index) =>
    span(index + 1, 1, {
      parent_span_id: "s0",
      attributes: {
        "gen_ai.tool.name": "bash",
        "gen_ai.tool.call.arguments": JSON.stringify({ command }),
        "gen_ai.tool.call.result": result,
      },
    });
  const root = span(0, calls.length + 1, { name: id, attributes: rootAttributes });
  return `${JSON.stringify({ trace_id: id, spans: [root, ...calls.map(call)] })}\n`;
}
