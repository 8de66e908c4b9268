// The shapes behind the rows' text: lifelines, spans and arrows, for one stretch of lines.

const LINE_HEIGHT = 24;
const GUTTER = 196; // The step's number and place.
const LIFELINE = 16; // From a lane's left edge.
const HOLD_BAR = 5;
const MAX_HOLD_DEPTH = 4;
const LOCK_COLOURS = 4;
const NARROWEST_LANE = 124;
const WIDEST_LANE = 340;
const WIDEST_TEXT = 560;

const ruler = html("canvas").getContext("2d");

function widthOf(text, font) {
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

function labelWidth(row) {
  const tag = tagWords(row);
  const weight = tag || row.kind === "event" ? "bold" : "normal";
  const width = widthOf(row.text, `${weight} 13px`) + (tag ? widthOf(tag, "bold 11px") + 16 : 0);
  return Math.min(WIDEST_TEXT, Math.ceil(width) + 10);
}

const ARROW_MEANINGS = {
  wakes: "wakes",
  lifetime: "starts, joins",
  read: "old store read",
  missed: "missed",
  conflict: "conflicts",
  awaits: "waits for",
};

class Drawing {
  constructor(finding, outline) {
    this.finding = finding;
    this.outline = outline;
    this.laneWidth = 0;
    this.#measureLives();
    this.#stackHolds();
  }

  // Only threads that do something get a column.
  #measureLives() {
    const { rows, spans } = this.finding;
    const lives = [];
    const widths = new Map();
    rows.forEach((row, index) => {
      const life = (lives[row.lane] ??= { lane: row.lane, begin: index, textWidth: 0 });
      life.end = row.exits ? index + 1 : rows.length;
      const label = `${row.kind} ${row.mark} ${row.text}`;
      if (!widths.has(label)) widths.set(label, labelWidth(row));
      row.width = widths.get(label);
      life.textWidth = Math.max(life.textWidth, row.width);
    });
    for (const { lane, begin } of spans) lives[lane].begin = Math.min(lives[lane].begin, begin);
    this.lives = lives.filter(Boolean);
    this.columnOf = new Map(this.lives.map((life, column) => [life.lane, column]));
  }

  // Each hold takes the leftmost bar that is free in its lane, and each lock keeps one colour.
  #stackHolds() {
    const holds = this.finding.spans.filter((span) => span.kind === "holds");
    const barEnds = this.finding.lanes.map(() => []);
    const colours = new Map();
    for (const hold of holds.sort((left, right) => left.begin - right.begin)) {
      const ends = barEnds[hold.lane];
      const free = ends.findIndex((end) => end <= hold.begin);
      hold.depth = free >= 0 ? free : Math.min(ends.length, MAX_HOLD_DEPTH - 1);
      ends[hold.depth] = hold.end;
      if (!colours.has(hold.object)) colours.set(hold.object, colours.size % LOCK_COLOURS);
      hold.colour = colours.get(hold.object);
    }
    this.barCounts = barEnds.map((ends) => ends.length);
  }

  // One thread acts in each line, so its text may run on over the lanes to its right. The lanes are
  // as wide as they can be with all text inside `room`. Returns the width that the picture needs.
  fit(room) {
    const { lives } = this;
    const reach = ({ lane, textWidth }) => this.textLeft(lane) - this.laneLeft(lane) + textWidth;
    const widest = Math.min((room - GUTTER) / lives.length,
      ...lives.slice(1).map((life, index) => (room - GUTTER - reach(life) - 4) / (index + 1)));
    this.laneWidth = clamp(Math.floor(widest), NARROWEST_LANE, WIDEST_LANE);
    this.lastLaneWidth = Math.max(this.laneWidth, reach(lives.at(-1)) + 4);
    return Math.max(this.laneRight(lives.at(-1).lane),
      ...lives.map((life) => this.laneLeft(life.lane) + reach(life)));
  }

  textRight(row) {
    return this.textLeft(row.lane) + row.width;
  }

  leavesLane(row) {
    return this.textRight(row) > this.laneRight(row.lane) + 6;
  }

  laneRight(lane) {
    const isLast = lane === this.lives.at(-1).lane;
    return this.laneLeft(lane) + (isLast ? this.lastLaneWidth : this.laneWidth);
  }

  laneLeft(lane) {
    return GUTTER + this.columnOf.get(lane) * this.laneWidth;
  }

  lifeline(lane) {
    return this.laneLeft(lane) + LIFELINE;
  }

  textLeft(lane) {
    return this.lifeline(lane) + 8 + this.barCounts[lane] * (HOLD_BAR + 1);
  }

  // The lines [first, end) are drawn, with the first at y = 0.
  shapes(first, end, selectedRow) {
    this.first = first;
    this.end = end;
    const { spans, arrows } = this.finding;
    return [
      ...this.lives.map((life) => this.#life(life)),
      ...spans.filter((span) => span.kind !== "holds").map((span) => this.#pause(span)),
      ...spans.filter((span) => span.kind === "holds").map((span) => this.#hold(span)),
      ...arrows.filter(({ kind }) => isRoutine(kind)).map((each) => this.#arrow(each, selectedRow)),
      ...arrows.filter(({ kind }) => !isRoutine(kind)).map((each) => this.#arrow(each, selectedRow)),
    ];
  }

  // Browsers are slow to paint very long shapes, so everything is cut just outside the stretch.
  #y(line) {
    return (clamp(line, this.first - 2, this.end + 2) - this.first) * LINE_HEIGHT;
  }

  // Where the rows [begin, end) are, or null if none is to be seen. A fold counts only if the rows
  // cover all of it: otherwise it would seem that two threads hold one lock.
  #extent(begin, end) {
    const { lines, lineAt } = this.outline;
    const top = lineAt[begin] + (lines[lineAt[begin]]?.fold?.[0] < begin ? 1 : 0);
    const bottom = lineAt[end];
    if (top >= bottom || bottom <= this.first || top >= this.end) return null;
    return { y: this.#y(top), height: this.#y(bottom) - this.#y(top) };
  }

  #life({ lane, begin, end }) {
    const { lineAt } = this.outline;
    const x = this.lifeline(lane);
    const [y1, y2] = [this.#y(lineAt[begin] + 0.5), this.#y(lineAt[end] - 0.5)];
    if (y1 >= y2) return null;
    return svg("line", { class: "life", x1: x, x2: x, y1, y2 });
  }

  #pause(span) {
    const extent = this.#extent(span.begin, span.end);
    if (!extent) return null;
    const x = this.lifeline(span.lane);
    return svg("g", { class: `span ${span.kind}` },
      svg("rect", { x: x - 5, width: this.laneRight(span.lane) - x + 1, rx: 3, ...extent }),
      this.#pauseLabel(span, extent),
      svg("title", {}, span.text));
  }

  // On the span's first line that no other text crosses, and as short as the lane demands.
  #pauseLabel({ lane, text }, { y, height }) {
    const x = this.textLeft(lane) + 4;
    const room = this.laneRight(lane) + 6 - x;
    const words = widthOf(text, "italic 12px") <= room ? text : text.split(" ")[0];
    const end = Math.min(this.end, this.first + (y + height) / LINE_HEIGHT);
    for (let line = this.first + Math.max(y, 0) / LINE_HEIGHT; line < end; ++line) {
      const row = this.finding.rows[this.outline.lines[line].row];
      if (!row || (row.lane < lane && this.textRight(row) > x)) continue;
      return svg("text", { x, y: this.#y(line + 0.68) }, words);
    }
    return null;
  }

  #hold(span) {
    const extent = this.#extent(span.begin, span.end);
    if (!extent) return null;
    const inset = 7 + span.depth * (HOLD_BAR + 1);
    const box = { x: this.lifeline(span.lane) + inset, y: extent.y + 2, height: extent.height - 4 };
    return svg("g", { class: `span holds lock${span.colour}` },
      svg("rect", { class: "tint", width: this.laneRight(span.lane) - 4 - box.x, rx: 3, ...box }),
      svg("rect", { width: HOLD_BAR, rx: 2, ...box }),
      svg("title", {}, span.text));
  }

  // It runs between two lines and then beside the target's lifeline, so that it crosses no text.
  #arrow({ kind, from, to }, selectedRow) {
    const { outline } = this;
    if (!outline.shows(from) || !outline.shows(to)) return null;
    const [start, finish] = [outline.lineAt[from], outline.lineAt[to]];
    if (Math.max(start, finish) < this.first || Math.min(start, finish) >= this.end) return null;
    const { rows } = this.finding;
    const [x1, x2] = [this.lifeline(rows[from].lane), this.lifeline(rows[to].lane)];
    const [y1, y2] = [this.#y(start + 0.5), this.#y(finish + 0.5)];
    const across = y1 + Math.sign(finish - start) * (LINE_HEIGHT / 2 - 1.5);
    const beside = x2 - (kind === "read" || finish < start ? 19 : 15);
    const emphasis = selectedRow === from || selectedRow === to ? "selected" : "";
    return svg("g", { class: `arrow ${kind} ${emphasis}` },
      svg("path", { d: `M${x1} ${y1}V${across}H${beside}V${y2}H${x2 - 9}` }),
      svg("polygon", { points: `${x2 - 4},${y2} ${x2 - 11},${y2 - 4} ${x2 - 11},${y2 + 4}` }),
      svg("title", {}, ARROW_MEANINGS[kind]));
  }

  // Names only what this finding has.
  legend() {
    const { spans, arrows } = this.finding;
    const entry = (words, classes, ...shapes) => html("span", {},
      svg("svg", { width: 22, height: 12, "aria-hidden": true }, svg("g", { class: classes }, shapes)),
      words);
    const swatch = (words, classes, width) => entry(words, classes,
      svg("rect", { x: 20 - width, width, height: 12, rx: 2 }));
    const holds = spans.filter((span) => span.kind === "holds");
    const locks = new Map(holds.sort((left, right) => left.colour - right.colour)
      .map((hold) => [hold.object, hold]));
    const has = (list, kind) => list.some((item) => item.kind === kind);
    return [
      ...(locks.size > LOCK_COLOURS
        ? [swatch("holds a lock", "span holds lock0", HOLD_BAR)]
        : [...locks].map(([lock, { colour }]) =>
            swatch(`holds ${lock}`, `span holds lock${colour}`, HOLD_BAR))),
      has(spans, "waits") && swatch("waits", "span waits", 20),
      has(spans, "preempted") && swatch("preempted", "span preempted", 20),
      ...Object.entries(ARROW_MEANINGS).map(([kind, words]) => has(arrows, kind) &&
        entry(words, `arrow ${kind}`,
          svg("path", { d: "M0 6H15" }), svg("polygon", { points: "21,6 14,2 14,10" }))),
    ];
  }
}

