// Opening a site's pages in Chromium, under watch for errors and stray requests, and reading them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";
import { scratch } from "./sites.js";

const SUB_PATH = "/some/sub-path/";
const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

const MOST_TRIES = 600;
const MS_BETWEEN_TRIES = 50;

const server = createServer(serveScratch).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await launch();
after(async () => {
  await browser.close();
  server.close();
});

const FILE_HOST = `${pathToFileURL(scratch)}/`;
export const WEB_HOST = `http://127.0.0.1:${server.address().port}${SUB_PATH}`;

async function serveScratch(request, response) {
  const path = new URL(request.url, "http://localhost").pathname.replace(SUB_PATH, "/");
  const body = await readFile(join(scratch, path)).catch(() => null);
  const type = CONTENT_TYPES[extname(path)] ?? "text/plain";
  response.writeHead(body ? 200 : 404, { "content-type": type });
  response.end(body);
}

/** Runs a test twice: with the site opened from disk, and served under a sub-path. */
export function testOnEachHost(name, body) {
  test(`${name} (from file://)`, (t) => body(t, FILE_HOST));
  test(`${name} (from a sub-path)`, (t) => body(t, WEB_HOST));
}

/** Opens a page. The test fails if the console gets anything, or a request leaves the site. */
export async function openPage(t, site, path, { host = FILE_HOST, ...settings } = {}) {
  const root = `${host}${site.name}/`;
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...settings });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);

  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => {
    if (!request.url().startsWith(root)) {
      faults.push(request.url());
    }
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });

  await page.goto(root + path);
  return page;
}

/** Waits for a value to come, and fails with the last one if it never does. */
export async function eventually(read, expected) {
  for (let tries = 1; tries < MOST_TRIES; tries++) {
    try {
      assertIs(await read(), expected);
      return;
    } catch {
      await sleep(MS_BETWEEN_TRIES);
    }
  }
  assertIs(await read(), expected);
}

function assertIs(actual, expected) {
  if (expected instanceof RegExp) {
    assert.match(actual, expected);
  } else {
    assert.deepEqual(actual, expected);
  }
}

export function rows(page, within = "main") {
  return page.locator(`${within} [role=row]`);
}

export function labels(page) {
  return rows(page).locator(".label").allTextContents();
}

export function selected(page) {
  return page.locator("[role=row][aria-selected=true]");
}

export function panelText(page) {
  return page.locator("#panel").innerText();
}

export function statusText(page) {
  return page.locator("#status").innerText();
}

export function scrollList(list, top) {
  return list.evaluate((element, pixels) => element.scrollTo(0, pixels), top);
}

export function scrollToEnd(list) {
  return scrollList(list, 1e9);
}
