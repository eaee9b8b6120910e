// Finds and starts Chromium. Run on its own, it fails if there is none.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const executablePath = findChromium();

export function launch() {
  const args = ["--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}

function findChromium() {
  const candidates = [process.env.CHROMIUM];
  for (const name of ["chromium", "google-chrome", "chromium-browser"]) {
    for (const folder of process.env.PATH.split(delimiter)) {
      candidates.push(join(folder, name));
    }
  }
  candidates.push(chromium.executablePath());

  const found = candidates.find((path) => path && existsSync(path));
  if (!found) {
    throw new Error("No Chromium was found. Install one, or set CHROMIUM to its path.");
  }
  return found;
}
