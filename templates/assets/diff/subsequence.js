// Which words or lines of two texts differ, by their longest common subsequence.

/** Past this many comparisons, all between the common start and end counts as changed. */
const MOST_COMPARISONS = 1_000_000;

/**
 * For each item of each list, whether it is outside a longest common subsequence.
 * @param {string[]} a
 * @param {string[]} b
 */
export function differing(a, b) {
  let start = 0;
  while (start < a.length && start < b.length && a[start] === b[start]) {
    start += 1;
  }

  let endA = a.length;
  let endB = b.length;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) {
    endA -= 1;
    endB -= 1;
  }

  const inA = a.map((_item, index) => index >= start && index < endA);
  const inB = b.map((_item, index) => index >= start && index < endB);
  for (const pair of commonPairs(a.slice(start, endA), b.slice(start, endB))) {
    inA[start + pair.a] = false;
    inB[start + pair.b] = false;
  }
  return { inA, inB };
}

/**
 * The indexes of the items in a longest common subsequence.
 * @param {string[]} a
 * @param {string[]} b
 */
function commonPairs(a, b) {
  const comparisons = a.length * b.length;
  if (comparisons === 0 || comparisons > MOST_COMPARISONS) {
    return [];
  }
  const lengths = commonLengths(a, b);

  const pairs = [];
  let i = 0;
  let j = 0;
  while (i < a.length && j < b.length) {
    if (a[i] === b[j]) {
      pairs.push({ a: i, b: j });
      i += 1;
      j += 1;
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) {
      i += 1;
    } else {
      j += 1;
    }
  }
  return pairs;
}

/**
 * At `[i][j]`, the length of the longest subsequence common to `a` from `i` and `b` from `j`.
 * @param {string[]} a
 * @param {string[]} b
 */
function commonLengths(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      if (a[i] === b[j]) {
        lengths[i][j] = lengths[i + 1][j + 1] + 1;
      } else {
        lengths[i][j] = Math.max(lengths[i + 1][j], lengths[i][j + 1]);
      }
    }
  }
  return lengths;
}
