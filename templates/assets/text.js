// Showing text of any size as Markdown, JSON or plain lines. Whatever is held back says so, and opens on request.

const MARKDOWN_ELEMENTS = /^(p|blockquote|pre|code|ul|ol|li|table|tr|td|em|strong|del|hr)$/;

/** @param {(string | number | [string, number?])[]} tokens */
function markdown(tokens) {
  /** @type {HTMLElement[]} */
  const open = [el("div", "markdown")];
  for (const token of tokens) {
    const parent = open[open.length - 1];
    if (typeof token === "string") parent.append(token);
    else if (typeof token === "number") open.pop();
    else {
      const [tag, first] = token;
      const element = MARKDOWN_ELEMENTS.test(tag)
        ? document.createElement(tag)
        : el("div", tag === "heading" ? "title" : "");
      open.push(parent.appendChild(first === undefined ? element : attrs(element, { start: first })));
    }
  }
  return open[0];
}

/**
 * JSON with a line for each member, and strings that have line breaks on lines of their own. Numbers keep their digits.
 * @param {string} text
 */
function indented(text) {
  if (!/^(\{\s*"|\[\s*["{[\d])/.test(text) || text.length > 5e5) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = (change = 0) => {
    depth += change;
    return `\n${"  ".repeat(Math.min(depth, 40))}`;
  };
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === "," || token === ":") return token + (token === "," ? newLine() : " ");
    const lines = token.startsWith('"') && token.includes("\\n") ? JSON.parse(token).split("\n") : [];
    return lines.length > 1 ? ['"""', ...lines, '"""'].join(newLine()) : token.trim();
  });
}

/**
 * @param {string} text
 * @param {{limit: number, classes?: string, query?: string}} options `limit` characters are shown at first.
 */
function plainText(text, { limit, classes = "code", query = "" }) {
  const MORE = 1e5;
  const block = el("div", classes);
  // A match that lies past the limit would otherwise stay out of sight.
  const match = query ? text.search(queryPattern(query)) : -1;
  let shown = match > limit ? text.lastIndexOf("\n", match - 200) + 1 : 0;
  if (match - shown > limit) shown = match - 200;
  if (shown > 0) {
    const fromStart = () => block.replaceWith(plainText(text, { limit, classes }));
    block.append(
      el("p", "cut", `${plural(shown, "character")} before this. `, button("Show from the start", fromStart)),
    );
  }
  const showMore = (/** @type {number} */ amount) => {
    const end = text.length - shown < amount * 1.2 ? text.length : shown + amount;
    block.append(el("div", "", ...highlighted(text.slice(shown, end), query)));
    shown = end;
    if (shown === text.length) return;
    const more = button("Show more", () => {
      cut.remove();
      showMore(MORE);
    });
    const cut = el(
      "p",
      "cut",
      `${plural(text.length - shown, "more character")}. `,
      more,
      " ",
      copyButton("Copy all", () => text),
    );
    block.append(cut);
  };
  showMore(limit);
  return block;
}

/**
 * A message: as Markdown if it has any and is within the limit, else as its words.
 * @param {string} text
 * @param {string} markup
 * @param {{limit: number, query?: string}} options
 * @returns {HTMLElement}
 */
function prose(text, markup, { limit, query }) {
  const tokens = markup && !(query && queryPattern(query).test(text)) ? JSON.parse(markup) : null;
  if (!tokens) return plainText(text, { limit, classes: "prose", query });
  const most = limit / 12;
  if (tokens.length <= most * 1.2) return markdown(tokens);
  const block = el("div", "", markdown(tokens.slice(0, most)));
  block.append(
    el(
      "p",
      "cut",
      "This message goes on. ",
      button("Show all", () => fill(block, markdown(tokens))),
    ),
  );
  return block;
}

/** @param {Notes | null} notes */
function showNotes(notes) {
  if (notes) fill(byId("notes"), prose(...notes, { limit: 8000 })).hidden = false;
}
