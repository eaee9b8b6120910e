// Numbers as a reader wants them, in the forms of src/model/units.rs. Unknown is a dash, never zero.

const CLASS_NAMES = ["Uncached input", "Cache read", "Cache write 5m", "Cache write 1h", "Output"];
/** Bits of a row's `lacks`. */
const UNDERCOUNTED = 1;
const UNPRICED = 2;

/** @param {number | null | undefined} number */
function grouped(number) {
  return number == null ? "–" : String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function plural(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
}

/** @param {number} number */
function compact(number) {
  if (number < 1e4) return grouped(number);
  if (number < 999950) return `${(number / 1e3).toFixed(1)}k`;
  return number < 999995e3 ? `${(number / 1e6).toFixed(2)}M` : `${(number / 1e9).toFixed(2)}B`;
}

/** @param {number | null} usd */
function dollars(usd) {
  if (usd === null) return "–";
  const [sign, size] = [usd < 0 ? "−" : "", Math.abs(usd)];
  if (size === 0 || size >= 1) return `${sign}$${size.toFixed(2).replace(/^\d+/, (whole) => grouped(Number(whole)))}`;
  return size < 0.00005 ? `${sign}<$0.0001` : `${sign}$${size.toFixed(4)}`;
}

/** @param {number | null} micros */
function duration(micros) {
  if (micros === null) return "–";
  const [ms, seconds] = [micros / 1e3, Math.round(micros / 1e6)];
  const pad = (/** @type {number} */ number) => String(Math.floor(number)).padStart(2, "0");
  if (ms < 999.5) return ms > 0 && ms < 1 ? "<1 ms" : `${Math.round(ms)} ms`;
  if (ms < 59950) return `${(ms / 1e3).toFixed(1)} s`;
  return seconds < 3600
    ? `${Math.floor(seconds / 60)}m ${pad(seconds % 60)}s`
    : `${Math.floor(seconds / 3600)}h ${pad((seconds / 60) % 60)}m`;
}

/** @param {{tokens: number | null, lacks: number}} row */
function tokensOf({ tokens, lacks }) {
  return tokens === null ? "" : `${lacks & UNDERCOUNTED ? "≥ " : ""}${compact(tokens)}`;
}

/** @param {{usd: number | null, lacks: number}} row */
function costOf({ usd, lacks }) {
  if (usd === null) return lacks & UNPRICED ? "unpriced" : "";
  return `${lacks ? "≥ " : ""}${dollars(usd)}`;
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
