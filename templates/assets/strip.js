// The activity strip: lanes, context size and cost on one axis. It is also the minimap, and dragging on it zooms.

class Strip {
  /** The top and height of each lane. */
  static LANES = { model: [8, 9], tools: [20, 9], context: [35, 33] };
  static HEIGHT = 84;
  static GUTTER = 58;

  /** @type {number[] | null} */
  dragged = null;
  /** The time that the rows in view cover. */
  inView = [0, 0];

  /**
   * @param {StripData} data
   * @param {{zoomed: () => unknown, picked: (row: number) => unknown}} on
   */
  constructor(data, on) {
    this.data = data;
    const label =
      "Model and tool activity, context size and cost over the run. Drag to zoom, or click to select a step.";
    this.canvas = attrs(el("canvas"), {
      role: "img",
      "aria-label": label,
      title: "Drag to zoom; click to select a step",
    });
    const key = (/** @type {string} */ classes, /** @type {Child} */ text) =>
      text && el("span", "", el("i", classes), text);
    const peak = Math.max(0, ...data.context.map(([, cached, uncached]) => cached + uncached));
    const legend = [
      key("class-1", peak > 0 && "cached"),
      key("class-0", peak > 0 && `uncached context, up to ${compact(peak)} in all`),
      key("line", data.cost.length > 0 && `cost so far, to ${dollars(data.cost[data.cost.length - 1][1])}`),
      key("rise", data.errors.length > 0 && "error"),
      key("gap", data.gaps.length > 0 && `${duration(sum(data.gaps.map(([, idle]) => idle)))} idle, cut out`),
    ];
    this.peak = peak;
    this.height = peak > 0 ? Strip.HEIGHT : Strip.HEIGHT - 39;
    this.canvas.style.height = `${this.height}px`;
    fill(byId("strip"), this.canvas, el("p", "legend", ...legend)).hidden = false;
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());

    this.canvas.addEventListener("pointerdown", ({ offsetX, pointerId }) => {
      this.dragged = [offsetX, offsetX];
      this.canvas.setPointerCapture(pointerId);
    });
    this.canvas.addEventListener("pointermove", ({ offsetX }) => {
      if (this.dragged) this.dragged[1] = offsetX;
      if (this.dragged) this.draw();
    });
    this.canvas.addEventListener("pointercancel", () => (this.dragged = null));
    this.canvas.addEventListener("pointerup", ({ offsetY }) => {
      if (!this.dragged) return;
      const [from, to] = this.dragged.map((x) => this.timeAt(x)).sort((a, b) => a - b);
      const isClick = Math.abs(this.dragged[0] - this.dragged[1]) < 4 || from === to;
      this.dragged = null;
      if (isClick) return on.picked(this.rowAt(from, offsetY));
      state.set({ zoom: `${from}-${to}` });
      on.zoomed();
    });
  }

  /** The stretch of time that the URL zooms to, if any. */
  static zoom() {
    const [from, to] = state.get("zoom").split("-").map(Number);
    return to > from ? [from, to] : null;
  }

  get window() {
    return Strip.zoom() ?? [0, this.data.length];
  }

  /** @param {number} x */
  timeAt(x) {
    const [[from, to], share] = [this.window, (x - Strip.GUTTER) / (this.canvas.clientWidth - Strip.GUTTER)];
    return Math.round(from + Math.min(Math.max(share, 0), 1) * (to - from));
  }

  /**
   * The row of the mark nearest to a click.
   * @param {number} time
   * @param {number} y
   */
  rowAt(time, y) {
    const { model, tools, errors } = this.data;
    const lane =
      y < Strip.LANES.model[0]
        ? errors.map(([at, row]) => [at, at, row])
        : y >= Strip.LANES.tools[0] && y < Strip.LANES.context[0]
          ? tools
          : model;
    const distance = (/** @type {number[]} */ [start, end]) => Math.max(start - time, time - end, 0);
    return [...(lane.length > 0 ? lane : [...model, ...tools])].sort((a, b) => distance(a) - distance(b))[0]?.[2] ?? 0;
  }

  draw() {
    const { canvas, data, height } = this;
    const [width, [from, to], { GUTTER, LANES }] = [canvas.clientWidth, this.window, Strip];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const style = getComputedStyle(canvas);
    const use = (/** @type {string} */ colour) =>
      (pen.fillStyle = pen.strokeStyle = style.getPropertyValue(`--${colour}`));
    const x = (/** @type {number} */ time) => GUTTER + ((time - from) / (to - from)) * (width - GUTTER);
    /** @type {(start: number, end: number, top: number, tall: number) => void} */
    const box = (start, end, top, tall) =>
      pen.fillRect(Math.min(x(start), width - 1.5), top, Math.max(x(end) - x(start) - 0.5, 1.5), tall);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${style.fontFamily}`;

    const lanes = [
      ["Model", ...LANES.model],
      ["Tools", ...LANES.tools],
      ...(this.peak > 0 ? [["Context", ...LANES.context]] : []),
    ];
    for (const [name, top, tall] of /** @type {[string, number, number][]} */ (lanes)) {
      use("muted");
      pen.fillText(name, 0, top + tall / 2 + 4);
      use("sunken");
      pen.fillRect(GUTTER, top, width, tall);
    }
    use("muted");
    const ticks = width < 600 ? 2 : 6;
    for (let tick = 0; tick <= ticks; tick++) {
      const time = from + ((to - from) * tick) / ticks;
      pen.textAlign = tick === 0 ? "left" : tick === ticks ? "right" : "center";
      pen.fillText(duration(time), x(time), height - 3);
    }
    pen.rect(GUTTER, 0, width, height);
    pen.clip();

    use("model");
    for (const [start, end] of data.model) box(start, end, LANES.model[0], LANES.model[1]);
    use("tool");
    for (const [start, end] of data.tools) box(start, end, LANES.tools[0], LANES.tools[1]);
    const [top, tall] = LANES.context;
    data.context.forEach(([start, cached, uncached], index) => {
      const [end, low, high] = [
        data.context[index + 1]?.[0] ?? data.length,
        (cached / this.peak) * tall,
        (uncached / this.peak) * tall,
      ];
      use("class-1");
      box(start, end, top + tall - low, low);
      use("class-0");
      box(start, end, top + tall - low - high, high);
    });
    use("text");
    pen.beginPath();
    let level = top + tall - 1;
    pen.moveTo(x(0), level);
    for (const [time, usd] of this.peak > 0 ? data.cost : []) {
      pen.lineTo(x(time), level);
      level = top + tall - 1 - (usd / data.cost[data.cost.length - 1][1]) * (tall - 2);
      pen.lineTo(x(time), level);
    }
    if (data.cost.length > 0) pen.lineTo(x(data.length), level);
    pen.stroke();
    use("muted");
    for (const [time] of data.gaps) for (let y = 8; y < height - 16; y += 5) pen.fillRect(x(time), y, 1, 2);
    use("bad");
    for (const [time] of data.errors) pen.fill(new Path2D(`M${Math.min(x(time), width - 4) - 4} 0h8l-4 7z`));

    use("accent");
    if (this.inView[1] > this.inView[0]) box(this.inView[0], this.inView[1], height - 15, 2);
    pen.globalAlpha = 0.2;
    if (this.dragged) pen.fillRect(this.dragged[0], 0, this.dragged[1] - this.dragged[0], height - 14);
  }
}
