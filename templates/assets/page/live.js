// Following a watch. The page reads the site's live.js once, and again only for as long as that
// says a watch is running.

/** @import { LiveData } from "../payload.js" */
import { loadPayload } from "../data/load.js";
import { sleep } from "../job.js";
import { byId } from "../ui/dom.js";
import { THIS_PAGE } from "../ui/links.js";
import { reload, wasReloadedFor } from "./reload.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** A run counts as running for this long after its log grew. */
const RUNNING_FOR = MINUTE;
/** The page does not reload for this long after a click, a key or a scroll. */
const IN_USE_FOR = 0.7 * SECOND;

// A watch that was killed cannot say so, which is why polling slows down and in the end stops.
const FAST_POLL = 0.5 * SECOND;
const SLOW_POLL = 3 * SECOND;
const SLOW_DOWN_AFTER = 10 * MINUTE;
const GIVE_UP_AFTER = 12 * HOUR;

/** @type {Set<string>} */
let runningPages = new Set();
let lastInput = 0;

/**
 * Whether a run's log is still growing. The window gets a `live` event when that changes.
 * @param {string} page
 */
export function isRunning(page) {
  return runningPages.has(page);
}

export async function followWatch() {
  trackInput();

  let lastSeen = "";
  let lastChange = Date.now();
  while (Date.now() - lastChange < GIVE_UP_AFTER) {
    const live = await readLive(lastSeen !== "");
    if (live !== undefined && !respondTo(live)) {
      return;
    }
    if (live && JSON.stringify(live) !== lastSeen) {
      lastSeen = JSON.stringify(live);
      lastChange = Date.now();
    }
    await sleep(Date.now() - lastChange < SLOW_DOWN_AFTER ? FAST_POLL : SLOW_POLL);
  }
}

/**
 * What the watch says: null if there is no watch, and undefined if this reading tells nothing.
 * @param {boolean} hasSeenWatch
 */
async function readLive(hasSeenWatch) {
  try {
    const live = await loadPayload(`live.js?${Date.now()}`, "live");
    return /** @type {LiveData | null | undefined} */ (live);
  } catch {
    return hasSeenWatch ? undefined : null;
  }
}

/**
 * Shows what the watch says, and reloads the page if it is out of date. Returns whether to read on.
 * @param {LiveData | null} live
 */
function respondTo(live) {
  updateRunning(live?.grew ?? {});
  byId("live").hidden = !live;
  document.getElementById("running")?.toggleAttribute("hidden", !isRunning(THIS_PAGE));
  if (!live) {
    return false;
  }

  const newest = live.changed[THIS_PAGE];
  const isOutOfDate = newest && newest !== document.body.dataset.stamp && !wasReloadedFor(newest);
  if (isOutOfDate && !isInUse()) {
    reload(newest);
    return false;
  }
  return true;
}

/** @param {Record<string, number>} grew When each page's log last grew. */
function updateRunning(grew) {
  const now = Date.now();
  const running = Object.keys(grew).filter((page) => now - grew[page] < RUNNING_FOR);
  if (running.join() !== [...runningPages].join()) {
    runningPages = new Set(running);
    window.dispatchEvent(new Event("live"));
  }
}

function trackInput() {
  for (const type of ["pointerdown", "keydown", "wheel"]) {
    window.addEventListener(type, noteInput, { passive: true });
  }
}

function noteInput() {
  lastInput = Date.now();
}

function isInUse() {
  const hasSelectedText = !window.getSelection()?.isCollapsed;
  return hasSelectedText || Date.now() - lastInput < IN_USE_FOR;
}
