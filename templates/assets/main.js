// Starts the page, and gives it its keys.

function showHelp() {
  const names = (/** @type {string[]} */ keys) =>
    keys
      .slice(0, 4)
      .map((key) => el("kbd", "", { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→" }[key] ?? key));
  const rows = shortcuts.flatMap(({ keys, help }) => [el("dt", "", ...names(keys)), el("dd", "", help)]);
  /** @type {HTMLDialogElement} */
  const dialog = attrs(
    el(
      "dialog",
      "",
      el("h2", "", "Keys"),
      el("dl", "facts", ...rows),
      button("Close", () => dialog.close()),
    ),
    { "aria-label": "Keys" },
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    !(target instanceof HTMLElement) ||
    document.querySelector("dialog[open]")
  )
    return;
  if (target.matches("input:not([type=checkbox]), select")) return void (key === "Escape" && target.blur());
  // Arrows and page keys still scroll a pane of text that has the focus.
  if (key.length > 1 && key !== "Escape" && target.closest(".panel, .transcript")) return;
  const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.act(key);
}

async function start() {
  /** @type {RunData | DiffData | IndexData} */
  const data = JSON.parse(byId("data").textContent ?? "");
  addEventListener("keydown", onKey);
  addEventListener("unhandledrejection", ({ reason }) => {
    if (!byId("fault"))
      document
        .querySelector("main")
        ?.before(attrs(el("p", "fault", String(reason?.message ?? reason)), { id: "fault", role: "alert" }));
  });
  byId("help-button").addEventListener("click", showHelp);
  const shown = data.kind === "run" ? runPage(data) : data.kind === "diff" ? diffPage(data) : indexPage(data);
  shortcuts.push({ keys: ["?"], help: "This help", act: showHelp });
  await shown.then(resume).finally(followWatch);
}

start();
