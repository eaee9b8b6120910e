// The facts about one span that the side panel lists.

/** @import { SpanRow } from "../payload.js" */
import { costOf, duration, grouped, tokensOf } from "../units.js";
import { CLASS_TITLES, TOKEN_CLASSES } from "./tokens.js";

/** @typedef {{name: string, value: string}} Fact */

/**
 * @param {SpanRow} span
 * @param {string} origin The run's start, in Unix nanoseconds.
 * @returns {Fact[]}
 */
export function spanFacts(span, origin) {
  const finish = span.call?.finish_reason ?? "";
  const firstToken = span.call?.first_token;
  const facts = [
    { name: "Error", value: describeError(span) },
    { name: "Place", value: describePlace(span) },
    { name: "Model", value: describeModel(span) },
    { name: "Finish reason", value: finish },
    { name: "Duration", value: describeDuration(span) },
    { name: "First token", value: firstToken ? duration(firstToken) : "" },
    { name: "Tokens", value: describeTokens(span) },
    { name: "Cost", value: describeCost(span) },
  ];

  if (span.start !== null) {
    const start = BigInt(origin) + BigInt(span.start);
    facts.push({ name: "Start", value: exactTime(start) });
    facts.push({ name: "Unix ns", value: String(start) });
  }
  facts.push({ name: "Span id", value: span.id });
  return facts.filter((fact) => fact.value);
}

/** @param {SpanRow} span */
function describeError({ error, state }) {
  if (error === null) {
    return "";
  }
  return state === "recovered" ? `${error} (a later call succeeded)` : error;
}

/** @param {SpanRow} span */
function describePlace({ turn, step, call }) {
  const attempt = call?.attempt ?? 0;
  const place = [];
  if (turn) {
    place.push(`turn ${turn}`);
  }
  if (step) {
    place.push(`step ${step}`);
  }
  if (attempt > 1) {
    place.push(`attempt ${attempt}`);
  }
  return place.join(", ");
}

/** @param {SpanRow} span */
function describeModel({ call }) {
  if (!call) {
    return "";
  }
  const { requested, answered } = call;
  if (answered && requested && answered !== requested) {
    return `${answered} (asked for ${requested})`;
  }
  return answered || requested;
}

/** @param {SpanRow} span */
function describeDuration(span) {
  if (span.start === null) {
    return "not recorded";
  }

  let text = duration(span.duration);
  if (span.is_inferred) {
    text += " (inferred)";
  }
  if (span.self_time !== span.duration) {
    text += `, ${duration(span.self_time)} self`;
  }
  return text;
}

/** @param {SpanRow} span */
function describeTokens(span) {
  const tokens = span.call?.tokens;
  if (!tokens) {
    return span.kind === "model" ? "not recorded" : tokensOf(span);
  }

  const counts = [];
  for (const tokenClass of TOKEN_CLASSES) {
    const count = tokens[tokenClass];
    if (count > 0) {
      counts.push(`${grouped(count)} ${CLASS_TITLES[tokenClass].toLowerCase()}`);
    }
  }
  if (counts.length === 0) {
    return tokensOf(span);
  }

  const text = counts.join(", ");
  const reasoning = span.call?.reasoning_tokens;
  return reasoning ? `${text} (${grouped(reasoning)} reasoning)` : text;
}

/** @param {SpanRow} span */
function describeCost(span) {
  if (span.usd !== null && span.is_undercounted) {
    return `${costOf(span)} (the log has only part of the usage)`;
  }
  return costOf(span);
}

/**
 * RFC 3339 with all nine digits.
 * @param {bigint} nanoseconds
 */
function exactTime(nanoseconds) {
  const date = new Date(Number(nanoseconds / 1_000_000n));
  const fraction = String(nanoseconds % 1_000_000_000n).padStart(9, "0");
  return date.toISOString().replace(/\d{3}Z$/, `${fraction}Z`);
}
