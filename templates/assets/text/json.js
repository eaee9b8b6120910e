// Laying JSON out for reading. It works on the text, so that numbers keep their digits.

const LONGEST_INDENTED = 500_000;
const DEEPEST_INDENT = 40;

const JSON_START = /^(\{\s*"|\[\s*["{[\d])/;
/** A string, an empty object or array, a punctuation mark, or white space. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/**
 * JSON with a line for each member. Other text stays as it is.
 * @param {string} text
 */
export function indented(text) {
  if (text.length > LONGEST_INDENTED || !isJson(text)) {
    return text;
  }

  let depth = 0;
  return text.replace(TOKEN, (token) => {
    switch (token) {
      case "{":
      case "[":
        depth += 1;
        return token + newLine(depth);
      case "}":
      case "]":
        depth -= 1;
        return newLine(depth) + token;
      case ",":
        return token + newLine(depth);
      case ":":
        return ": ";
      default:
        return token.startsWith('"') ? laidOutString(token, depth) : token.trim();
    }
  });
}

/** @param {string} text */
function isJson(text) {
  if (!JSON_START.test(text)) {
    return false;
  }
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * A string that has line breaks is shown on lines of its own, between triple quotes.
 * @param {string} literal
 * @param {number} depth
 */
function laidOutString(literal, depth) {
  if (!literal.includes("\\n")) {
    return literal;
  }
  const lines = JSON.parse(literal).split("\n");
  if (lines.length === 1) {
    return literal;
  }
  return ['"""', ...lines, '"""'].join(newLine(depth));
}

/** @param {number} depth */
function newLine(depth) {
  const indent = "  ".repeat(Math.min(depth, DEEPEST_INDENT));
  return `\n${indent}`;
}
