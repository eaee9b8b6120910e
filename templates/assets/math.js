// The arithmetic that `Math` lacks.

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/**
 * The nearest number from `lowest` to `highest`. If those cross, `highest` wins.
 * @param {number} number
 * @param {number} lowest
 * @param {number} highest
 */
export function clamp(number, lowest, highest) {
  return Math.min(Math.max(number, lowest), highest);
}
