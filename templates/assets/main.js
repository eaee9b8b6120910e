// Starts whichever page the embedded data is for. The build follows the imports from here.

/** @import { DiffData, IndexData, RunData } from "./payload.js" */
import { unpack } from "./data/load.js";
import { showDiff } from "./diff/page.js";
import { showIndex } from "./index/page.js";
import { listenForKeys, offerHelp } from "./page/keys.js";
import { followWatch } from "./page/live.js";
import { resume } from "./page/reload.js";
import { showRun } from "./run/page.js";
import { attrs, byId, el } from "./ui/dom.js";

/** @param {RunData | DiffData | IndexData} data */
function showPage(data) {
  switch (data.kind) {
    case "RunData":
      return showRun(data);
    case "DiffData":
      return showDiff(data);
    case "IndexData":
      return showIndex(data);
  }
}

/**
 * Tells the reader of the first thing that went wrong.
 * @param {PromiseRejectionEvent} event
 */
function showFault({ reason }) {
  if (document.getElementById("fault")) {
    return;
  }
  const fault = el("p", "fault", String(reason?.message ?? reason));
  attrs(fault, { id: "fault", role: "alert" });
  document.querySelector("main")?.before(fault);
}

/** The page's data, which is packed into a string if it is long. */
async function readData() {
  const data = JSON.parse(byId("data").textContent ?? "");
  return typeof data === "string" ? JSON.parse(await unpack(data)) : data;
}

async function start() {
  const data = await readData();
  listenForKeys();
  window.addEventListener("unhandledrejection", showFault);

  const shown = showPage(data);
  offerHelp();
  try {
    await shown;
    await resume();
  } finally {
    // A page that could not be shown may be mended by the next build.
    await followWatch();
  }
}

start();
