// Following a watch. The page reads live.js once, and again only for as long as that says a watch is running.

/** @type {Set<string>} */
let runningPages = new Set();

/** @param {string} page */
function isRunning(page) {
  return runningPages.has(page);
}

/** Puts back what the page looked like before it reloaded itself. */
async function resume() {
  const saved = state.get("resume");
  if (!saved) return;
  state.set({ resume: "" });
  const { kept, scrolled, focused } = JSON.parse(saved);
  for (const [name, { restore }] of keepsakes) if (name in kept) await restore(kept[name]);
  for (const [index, details] of document.querySelectorAll("details").entries())
    details.open = kept.details[index] ?? details.open;
  byId(focused)?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

/** @param {string} stamp */
function reload(stamp) {
  const kept = Object.fromEntries([...keepsakes].map(([name, { save }]) => [name, save()]));
  kept.details = [...document.querySelectorAll("details")].map(({ open }) => open);
  const url = state.url({ resume: JSON.stringify({ kept, scrolled: scrollY, focused: document.activeElement?.id }) });
  // A new address gets past every cache between here and the file.
  url.search = `v=${stamp}`;
  location.replace(url);
}

async function followWatch() {
  const [RUNNING_FOR, GIVE_UP_AFTER] = [60e3, 12 * 3600e3];
  const { page = "", stamp } = document.body.dataset;
  let [lastInput, lastChange, last] = [0, Date.now(), ""];
  for (const type of ["pointerdown", "keydown", "wheel"])
    addEventListener(type, () => (lastInput = Date.now()), { passive: true });
  // A watch that was killed cannot say so, which is why this slows down and in the end stops.
  while (Date.now() - lastChange < GIVE_UP_AFTER) {
    const live = /** @type {LiveData | null | undefined} */ (
      await loadPayload(`live.js?${Date.now()}`, "live").catch(() => (last ? undefined : null))
    );
    const now = Date.now();
    if (live !== undefined) {
      const running = Object.entries(live?.grew ?? {}).flatMap(([path, time]) =>
        now - time < RUNNING_FOR ? path : [],
      );
      const hasChanged = running.join() !== [...runningPages].join();
      runningPages = new Set(running);
      if (hasChanged) dispatchEvent(new Event("live"));
      byId("live").hidden = !live;
      byId("running")?.toggleAttribute("hidden", !isRunning(page));
      if (!live) return;
      if (last !== JSON.stringify(live)) [last, lastChange] = [JSON.stringify(live), now];
      const newest = live.changed[page];
      const isInUse = now - lastInput < 700 || !getSelection()?.isCollapsed;
      if (newest && newest !== stamp && location.search !== `?v=${newest}` && !isInUse) return reload(newest);
    }
    await new Promise((resolve) => setTimeout(resolve, now - lastChange < 600e3 ? 500 : 3000));
  }
}
