// Made-up input for the tests that the samples cannot serve.

const START_SECONDS = 1_796_000_000;
const START_MILLIS = START_SECONDS * 1000;

/** A flat trace whose root has these tool calls, each a `{command, result}`, a second apart. */
export function flatTrace(id, calls, rootAttributes = {}) {
  const spans = [{ ...timedSpan(0, calls.length + 1), name: id, attributes: rootAttributes }];
  for (const [index, { command, result }] of calls.entries()) {
    spans.push({
      ...timedSpan(index + 1, 1),
      parent_span_id: "s0",
      attributes: {
        "gen_ai.tool.name": "bash",
        "gen_ai.tool.call.arguments": JSON.stringify({ command }),
        "gen_ai.tool.call.result": result,
      },
    });
  }
  return jsonLine({ trace_id: id, spans });
}

/** Calls of `job 1`, `job 2` and so on. */
export function jobs(count, result = "ok") {
  return Array.from({ length: count }, (_item, index) => ({ command: `job ${index + 1}`, result }));
}

function timedSpan(number, seconds) {
  return {
    span_id: `s${number}`,
    start_time_unix_nano: `${START_SECONDS + number}000000000`,
    end_time_unix_nano: `${START_SECONDS + number + seconds}000000000`,
  };
}

/** The first frame of a DeepSeek Harness log. */
export function harnessHeader() {
  return zstdFrame([{ type: "session", version: 4, id: "s", createdAt: START_MILLIS }]);
}

/** A frame with a DeepSeek Harness turn of ten steps: 31 rows. */
export function harnessTurn(turn) {
  const events = [{ type: "turn/start", data: { turn } }];
  for (let step = 1; step <= 10; step++) {
    events.push(...stepEvents(turn, step));
  }
  events.push({ type: "turn/end", data: {} });

  const records = events.map((event, index) => ({
    ...event,
    seq: turn * 100 + index,
    time: START_MILLIS + turn * 100_000 + index * 100,
  }));
  return zstdFrame(records);
}

function stepEvents(turn, step) {
  const callId = `c${turn}-${step}`;
  const command = `job ${turn}-${step}`;
  const usage = { inputTokens: 10, outputTokens: 5 };
  return [
    { type: "step/start", data: { turn, step } },
    { type: "assistant/message", data: { message: {}, usage } },
    { type: "tool/call", data: { callId, name: "bash", arguments: JSON.stringify({ command }) } },
    { type: "tool/result", data: { message: { source: { callId }, content: "ok" } } },
    { type: "step/end", data: {} },
  ];
}

/** A zstd frame that holds these records uncompressed, in one block. */
function zstdFrame(records) {
  const text = Buffer.from(records.map(jsonLine).join(""));
  const frameHeader = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38]);
  const isLastBlock = 1;
  const blockHeader = Buffer.alloc(3);
  blockHeader.writeUIntLE((text.length << 3) | isLastBlock, 0, 3);
  return Buffer.concat([frameHeader, blockHeader, text]);
}

function jsonLine(record) {
  return `${JSON.stringify(record)}\n`;
}
