// Two texts side by side, with what differs marked.

/**
 * Which items of each list are not in a longest common subsequence. Past a million comparisons, all between the common
 * start and end are.
 * @param {string[]} a
 * @param {string[]} b
 */
function differing(a, b) {
  let [start, aEnd, bEnd] = [0, a.length, b.length];
  while (start < aEnd && start < bEnd && a[start] === b[start]) start++;
  while (aEnd > start && bEnd > start && a[aEnd - 1] === b[bEnd - 1]) [aEnd, bEnd] = [aEnd - 1, bEnd - 1];
  const marks = [
    a.map((_, index) => index >= start && index < aEnd),
    b.map((_, index) => index >= start && index < bEnd),
  ];
  const [height, width] = [aEnd - start, bEnd - start];
  if (height * width > 1e6 || height * width === 0) return marks;
  const best = Array.from({ length: height + 1 }, () => new Uint16Array(width + 1));
  for (let i = height - 1; i >= 0; i--) {
    for (let j = width - 1; j >= 0; j--)
      best[i][j] = a[start + i] === b[start + j] ? best[i + 1][j + 1] + 1 : Math.max(best[i + 1][j], best[i][j + 1]);
  }
  for (let i = 0, j = 0; i < height && j < width; ) {
    if (a[start + i] === b[start + j]) marks[0][start + i++] = marks[1][start + j++] = false;
    else if (best[i + 1][j] >= best[i][j + 1]) i++;
    else j++;
  }
  return marks;
}

/**
 * Short texts are compared by word, long ones by line.
 * @param {string[]} texts
 */
function markedPair(texts) {
  const [MOST_MARKS, MOST_CHARACTERS, CONTEXT] = [150, 30000, 400];
  const byWord = texts.map((text) => (text.length < 2e4 ? (text.match(/\w+|\s+|./gsu) ?? []) : null));
  const isShort = byWord.every((words) => words && words.length <= 1000);
  const pieces = texts.map((text, side) => (isShort ? (byWord[side] ?? []) : text.split(/(?<=\n)/)));
  return differing(pieces[0], pieces[1]).map((marks, side) => {
    /** @type {{text: string, differs: boolean}[]} */
    const runs = [];
    pieces[side].forEach((text, index) => {
      const last = runs[runs.length - 1];
      if (last?.differs === marks[index]) last.text += text;
      else runs.push({ text, differs: marks[index] });
    });
    const block = el("div", "code");
    let [room, left] = [MOST_CHARACTERS, texts[side].length];
    for (const { text, differs } of runs.slice(0, 2 * MOST_MARKS)) {
      if (room <= 0) break;
      const skipped = !differs && text.length > 5 * CONTEXT ? text.length - 2 * CONTEXT : 0;
      const shown = skipped ? text.slice(0, CONTEXT) : text.slice(0, room);
      block.append(differs ? el(side ? "ins" : "del", "", shown) : shown);
      if (skipped)
        block.append(el("p", "cut", `${plural(skipped, "character")} the same on both sides`), text.slice(-CONTEXT));
      [room, left] = [room - shown.length, left - (skipped ? text.length : shown.length)];
    }
    if (left > 0)
      block.append(el("p", "cut", `${plural(left, "more character")}; open the step in its run to read on.`));
    return block;
  });
}
