// Where things are on the strip's canvas, in CSS pixels.

/** @typedef {{name: string, top: number, height: number}} Lane */

export const MODEL_LANE = { name: "Model", top: 8, height: 9 };
export const TOOL_LANE = { name: "Tools", top: 20, height: 9 };
export const CONTEXT_LANE = { name: "Context", top: 35, height: 33 };

/** The room on the left for the names of the lanes. */
export const GUTTER = 58;

export const HEIGHT_WITH_CONTEXT = 84;
export const HEIGHT_WITHOUT_CONTEXT = 45;
