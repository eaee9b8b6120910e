// The side panel: everything about one span.

/**
 * RFC 3339 with all nine digits.
 * @param {bigint} nanoseconds
 */
function exactTime(nanoseconds) {
  const fraction = String(nanoseconds % 1000000000n).padStart(9, "0");
  return new Date(Number(nanoseconds / 1000000n)).toISOString().replace(/\d{3}Z$/, `${fraction}Z`);
}

/**
 * @param {SpanRow} span
 * @param {RunData} data
 * @returns {string[][]}
 */
function spanFacts(span, data) {
  const [requested, answered, attempt = 0, finish, firstToken, classes, reasoning] = span.call ?? [];
  const start = span.start === null ? null : BigInt(data.origin) + BigInt(span.start);
  const length = `${duration(span.duration)}${span.inferred ? " (inferred)" : ""}${span.self_time === span.duration ? "" : `, ${duration(span.self_time)} self`}`;
  const byClass = classes
    ?.flatMap((count, index) => (count ? `${grouped(count)} ${CLASS_NAMES[index].toLowerCase()}` : []))
    .join(", ");
  const place = [
    span.turn && `turn ${span.turn}`,
    span.step && `step ${span.step}`,
    attempt > 1 && `attempt ${attempt}`,
  ];
  const facts = [
    ["Error", span.error + (span.state === "recovered" ? " (a later call succeeded)" : "")],
    ["Place", place.filter(Boolean).join(", ")],
    [
      "Model",
      answered && requested && answered !== requested ? `${answered} (asked for ${requested})` : answered || requested,
    ],
    ["Finish reason", finish],
    ["Duration", start === null ? "not recorded" : length],
    ["First token", firstToken && duration(firstToken)],
    [
      "Tokens",
      span.kind === "model" && !classes
        ? "not recorded"
        : byClass
          ? byClass + (reasoning ? ` (${grouped(reasoning)} reasoning)` : "")
          : tokensOf(span),
    ],
    [
      "Cost",
      costOf(span) + (span.lacks & UNDERCOUNTED && span.usd !== null ? " (the log has only part of the usage)" : ""),
    ],
    ["Start", start !== null && exactTime(start)],
    ["Unix ns", start !== null && String(start)],
    ["Span id", span.id],
  ];
  return /** @type {string[][]} */ (facts.filter(([, value]) => value));
}

const panelJob = new Job();

function closePanel() {
  panelJob.cancel();
  fill(byId("panel")).hidden = true;
}

/**
 * @param {SpanRow} span
 * @param {RunData} data
 * @param {() => void} close
 */
async function showDetails(span, data, close) {
  const [panel, signal, facts] = [byId("panel"), panelJob.restart(), spanFacts(span, data)];
  const url = new URL(spanLink(location.pathname, span.id), location.href).href;
  /** @type {Part[]} */
  let parts = [];
  const code = (/** @type {string} */ text) => `\`${text.replaceAll("`", "'")}\``;
  const asMarkdown = () =>
    [
      `### ${code(`${span.label} ${span.target}`.trim())}`,
      facts.map(([name, value]) => `- ${name}: ${code(value)}`).join("\n"),
      ...partsAsMarkdown(parts),
      `<${url}>`,
    ].join("\n\n");
  const body = el("div");
  fill(
    panel,
    el(
      "div",
      "panel-head",
      el("h2", "name", ...stepLine(span.kind, spanLabel(span), span.target, span.state)),
      attrs(button("×", close, "quiet"), { "aria-label": "Close" }),
    ),
    el(
      "p",
      "actions",
      copyButton("Copy link", () => url),
      copyButton("Copy as Markdown", asMarkdown),
    ),
    el(
      "dl",
      "facts",
      ...facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", name === "Error" ? "bad" : "", value)]),
    ),
    body,
  ).hidden = false;
  panel.scrollTop = 0;

  const { earlier, fresh, own } = await loadConversation(span.body, data.chunks);
  parts = [...fresh, ...own];
  const options = { limit: 6000, query: state.get("q") };
  const content = await renderParts(parts, options);
  if (signal.aborted) return;
  const why = data.has_text
    ? "The log has no text for this span."
    : "This site was built without text (--content none).";
  const history =
    earlier.length > 0 && folded(plural(earlier.length, "earlier message"), () => renderParts(earlier, options));
  fill(body, history, parts.length > 0 ? content : !history && el("p", "empty", why));
}
