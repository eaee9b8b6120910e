// A span as Markdown, to paste into a bug report. All trace text is quoted as code.

/** @import { Part } from "../data/parts.js" */
/** @import { SpanRow } from "../payload.js" */
/** @import { Fact } from "./facts.js" */
import { partText, roleTitle } from "../text/parts.js";

/**
 * @param {SpanRow} span
 * @param {Fact[]} facts
 * @param {Part[]} parts
 * @param {string} url
 */
export function spanAsMarkdown(span, facts, parts, url) {
  const title = `${span.label} ${span.target}`.trim();
  const factLines = facts.map(({ name, value }) => `- ${name}: ${inlineCode(value)}`);

  const blocks = [`### ${inlineCode(title)}`, factLines.join("\n")];
  for (const part of parts) {
    blocks.push(`**${roleTitle(part.role)}**`, codeBlock(partText(part)));
  }
  blocks.push(`<${url}>`);
  return blocks.join("\n\n");
}

/** @param {string} text */
function inlineCode(text) {
  return `\`${text.replaceAll("`", "'")}\``;
}

/**
 * The fence is longer than any row of backticks in the text.
 * @param {string} text
 */
function codeBlock(text) {
  let fenceLength = 3;
  for (const backticks of text.match(/`+/g) ?? []) {
    fenceLength = Math.max(fenceLength, backticks.length + 1);
  }
  const fence = "`".repeat(fenceLength);
  return `${fence}\n${text}\n${fence}`;
}
