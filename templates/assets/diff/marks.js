// Two texts side by side, with what differs marked.

import { el } from "../ui/dom.js";
import { plural } from "../units.js";
import { differing } from "./subsequence.js";

// Texts within both of these limits are compared by word, and others by line.
const LONGEST_BY_WORD = 20_000;
const MOST_WORDS = 1000;

const MOST_STRETCHES = 300;
const MOST_CHARACTERS = 30_000;

/** Of a longer stretch that is the same on both sides, only the two ends are shown. */
const LONGEST_EQUAL_STRETCH = 2000;
const CHARACTERS_AT_EACH_END = 400;

/** @typedef {{text: string, differs: boolean}} Stretch */

/**
 * @param {string} a
 * @param {string} b
 */
export function markedPair(a, b) {
  const pieces = splitAlike(a, b);
  const { inA, inB } = differing(pieces.a, pieces.b);
  return [
    markedBlock(stretchesOf(pieces.a, inA), "del", a.length),
    markedBlock(stretchesOf(pieces.b, inB), "ins", b.length),
  ];
}

/**
 * @param {string} a
 * @param {string} b
 */
function splitAlike(a, b) {
  const wordsOfA = fewWords(a);
  const wordsOfB = fewWords(b);
  if (wordsOfA && wordsOfB) {
    return { a: wordsOfA, b: wordsOfB };
  }
  const afterLineBreak = /(?<=\n)/;
  return { a: a.split(afterLineBreak), b: b.split(afterLineBreak) };
}

/**
 * The words, spaces and signs of a text, or null if they are too many.
 * @param {string} text
 */
function fewWords(text) {
  if (text.length >= LONGEST_BY_WORD) {
    return null;
  }
  const words = text.match(/\w+|\s+|./gsu) ?? [];
  return words.length <= MOST_WORDS ? words : null;
}

/**
 * Joins neighbouring pieces that both differ, or both do not.
 * @param {string[]} pieces
 * @param {boolean[]} differs
 */
function stretchesOf(pieces, differs) {
  /** @type {Stretch[]} */
  const stretches = [];
  for (const [index, text] of pieces.entries()) {
    const last = stretches.at(-1);
    if (last?.differs === differs[index]) {
      last.text += text;
    } else {
      stretches.push({ text, differs: differs[index] });
    }
  }
  return stretches;
}

/**
 * @param {Stretch[]} stretches
 * @param {"del" | "ins"} tag
 * @param {number} length Of the whole text.
 */
function markedBlock(stretches, tag, length) {
  const block = el("div", "code");
  let room = MOST_CHARACTERS;
  let remaining = length;
  for (const { text, differs } of stretches.slice(0, MOST_STRETCHES)) {
    if (room <= 0) {
      break;
    }

    if (!differs && text.length > LONGEST_EQUAL_STRETCH) {
      block.append(...endsOf(text));
      room -= CHARACTERS_AT_EACH_END;
      remaining -= text.length;
      continue;
    }

    const shown = text.slice(0, room);
    block.append(differs ? el(tag, "", shown) : shown);
    room -= shown.length;
    remaining -= shown.length;
  }

  if (remaining > 0) {
    const count = plural(remaining, "more character");
    block.append(el("p", "cut", `${count}; open the step in its run to read on.`));
  }
  return block;
}

/** @param {string} text */
function endsOf(text) {
  const skipped = text.length - 2 * CHARACTERS_AT_EACH_END;
  return [
    text.slice(0, CHARACTERS_AT_EACH_END),
    el("p", "cut", `${plural(skipped, "character")} the same on both sides`),
    text.slice(-CHARACTERS_AT_EACH_END),
  ];
}
