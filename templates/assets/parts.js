// The parts of a span's body: messages, arguments, results, attributes and events.

/** @typedef {{limit: number, query?: string}} PartOptions */

const DATA_ROLES = ["arguments", "result", "error", "tool call", "tool result"];

/** @param {Part} part */
function partTitle({ role, label }) {
  return role[0].toUpperCase() + role.slice(1) + (label ? `: ${label}` : "");
}

/** @param {Part} part */
function isListing({ role }) {
  return role === "attributes" || role === "event";
}

/**
 * A part as plain text, for copying and comparing.
 * @param {Part} part
 */
function partText(part) {
  if (isListing(part)) return part.text.replaceAll("\x1f", ": ").replaceAll("\x1e", "\n").trimEnd();
  return DATA_ROLES.includes(part.role) ? indented(part.text) : part.text;
}

/**
 * @param {Part} part
 * @param {PartOptions} options
 */
function partContent(part, options) {
  const MOST_ATTRIBUTES = 80;
  const pairs = isListing(part)
    ? part.text
        .split("\x1e")
        .filter(Boolean)
        .map((pair) => pair.split("\x1f"))
    : [];
  if (pairs.length > 0 && pairs.length <= MOST_ATTRIBUTES) {
    const value = (text = "") => el("dd", "", plainText(indented(text), { ...options, limit: 400, classes: "value" }));
    return el("dl", "pairs", ...pairs.flatMap(([key, text]) => [el("dt", "", key), value(text)]));
  }
  return pairs.length > 0 || DATA_ROLES.includes(part.role)
    ? plainText(partText(part), options)
    : prose(part.text, part.markup, options);
}

/**
 * Something that is only built when it is opened.
 * @param {string} title
 * @param {() => Child | Promise<Child>} content
 */
function folded(title, content) {
  const summary = el("summary", "", title);
  const details = el("details", "part", summary);
  details.addEventListener("toggle", async () => details.append(el("div", "", await content())), { once: true });
  return details;
}

/**
 * @param {Part} part
 * @param {PartOptions} options
 */
function renderPart(part, options) {
  const isBackground = (part.role === "system" || part.role === "context") && part.text.length > 300;
  if (isBackground && !(options.query && queryPattern(options.query).test(part.text))) {
    return folded(`${partTitle(part)} (${plural(part.text.length, "character")})`, () => partContent(part, options));
  }
  return el("div", `part ${part.role.replace(" ", "-")}`, el("p", "role", partTitle(part)), partContent(part, options));
}

/**
 * A list of parts, a few at a time.
 * @param {(Part | (() => Promise<Part>))[]} parts
 * @param {PartOptions} options
 * @returns {Promise<HTMLElement>}
 */
async function renderParts(parts, options) {
  const AT_ONCE = 12;
  const first = await Promise.all(parts.slice(0, AT_ONCE).map((part) => (part instanceof Function ? part() : part)));
  const more = async (/** @type {HTMLElement} */ element) =>
    element.replaceWith(await renderParts(parts.slice(AT_ONCE), options));
  const rest = parts.length > AT_ONCE && button(`Show ${grouped(parts.length - AT_ONCE)} more`, more, "more");
  return el("div", "", ...first.map((part) => renderPart(part, options)), rest);
}

/**
 * A span's body with its history opened up: the messages that are new in this call come first, as parts of their own.
 * @param {number[]} body
 * @param {ChunkUse[]} chunks
 */
async function loadConversation(body, chunks) {
  const parts = await loadBody(body, chunks);
  const history = parts.find(({ role }) => role === "history");
  const earlier = history?.text.split(" ").map((reference) => () => loadPart(reference, history.chunk)) ?? [];
  const fresh = await Promise.all(earlier.splice(earlier.length - Number(history?.label)).map((load) => load()));
  return { earlier, fresh, own: parts.filter((part) => part !== history) };
}

/** @param {Part[]} parts */
function partsAsMarkdown(parts) {
  return parts.map((part) => {
    const text = partText(part);
    const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
    return `**${partTitle({ ...part, label: "" })}**\n\n${fence}\n${text}\n${fence}`;
  });
}
