// Building sites with the real program, in a scratch folder that goes when the tests end.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/tracesite");

export const samples = join(repository, "samples");

export const scratch = mkdtempSync(join(tmpdir(), "tracesite-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const inScratch = {
  cwd: scratch,
  env: { ...process.env, TRACESITE_CACHE: join(scratch, "cache") },
};

/** Adds to a file in the scratch folder, making it if need be. */
export function append(name, content) {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { flag: "a" });
}

export function build(name, ...args) {
  execFileSync(binary, ["build", "-o", name, ...args], inScratch);
  return readSite(name);
}

export function watch(name, input) {
  const stdio = ["ignore", "pipe", "ignore"];
  return spawn(binary, ["watch", input, "-o", name], { ...inScratch, stdio });
}

/** A site's summary, with its name and a way to find the page of a run by its file. */
export function readSite(name) {
  const summary = JSON.parse(readFileSync(join(scratch, name, "summary.json"), "utf8"));
  return {
    ...summary,
    name,
    pageOf(file) {
      return summary.runs.find((run) => run.files[0].includes(file)).page;
    },
  };
}
