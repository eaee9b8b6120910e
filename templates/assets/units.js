// Numbers as a reader wants them, in the forms of src/model/units.rs. Unknown is a dash, never 0.

export const UNKNOWN = "–";

/** @param {number | null | undefined} number */
export function grouped(number) {
  if (number === null || number === undefined) {
    return UNKNOWN;
  }
  return String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  if (count === 1) {
    return `1 ${noun}`;
  }
  const ending = noun.endsWith("ch") ? "es" : "s";
  return `${grouped(count)} ${noun}${ending}`;
}

/** @param {number} share From 0 to 1. */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/** @param {number} number */
export function compact(number) {
  if (number < 10_000) {
    return grouped(number);
  }
  if (number < 999_950) {
    return `${(number / 1e3).toFixed(1)}k`;
  }
  if (number < 999_995_000) {
    return `${(number / 1e6).toFixed(2)}M`;
  }
  return `${(number / 1e9).toFixed(2)}B`;
}

/** @param {number | null} usd */
export function dollars(usd) {
  if (usd === null) {
    return UNKNOWN;
  }

  const sign = usd < 0 ? "−" : "";
  const size = Math.abs(usd);
  if (size === 0 || size >= 1) {
    const digits = size.toFixed(2).replace(/^\d+/, (whole) => grouped(Number(whole)));
    return `${sign}$${digits}`;
  }
  if (size < 0.00005) {
    return `${sign}<$0.0001`;
  }
  return `${sign}$${size.toFixed(4)}`;
}

/** @param {number | null} micros */
export function duration(micros) {
  if (micros === null) {
    return UNKNOWN;
  }

  const millis = micros / 1e3;
  if (millis > 0 && millis < 1) {
    return "<1 ms";
  }
  if (millis < 999.5) {
    return `${Math.round(millis)} ms`;
  }
  if (millis < 59_950) {
    return `${(millis / 1e3).toFixed(1)} s`;
  }

  const seconds = Math.round(micros / 1e6);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) {
    return `${minutes}m ${twoDigits(seconds % 60)}s`;
  }
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes % 60)}m`;
}

/** @param {number} number */
function twoDigits(number) {
  return String(number).padStart(2, "0");
}

/** @param {{tokens: number | null, is_undercounted: boolean}} row */
export function tokensOf({ tokens, is_undercounted }) {
  if (tokens === null) {
    return "";
  }
  return is_undercounted ? `≥ ${compact(tokens)}` : compact(tokens);
}

/** @param {{usd: number | null, is_undercounted: boolean, has_unpriced_calls: boolean}} row */
export function costOf({ usd, is_undercounted, has_unpriced_calls }) {
  if (usd === null) {
    return has_unpriced_calls ? "unpriced" : "";
  }
  const isLowerBound = is_undercounted || has_unpriced_calls;
  return isLowerBound ? `≥ ${dollars(usd)}` : dollars(usd);
}
