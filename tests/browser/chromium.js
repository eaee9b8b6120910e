// Finds and starts Chromium. Run on its own, it fails if there is none.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const onPath = ["chromium", "google-chrome", "chromium-browser"].flatMap((name) =>
  process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
);
const executablePath = [process.env.CHROMIUM, ...onPath, chromium.executablePath()].find(
  (path) => path && existsSync(path),
);
if (!executablePath) throw new Error("No Chromium was found. Install one, or set CHROMIUM to its path.");

export function launch() {
  return chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update"] });
}
