// Which of a finding's rows are on show. A line of the picture is one row, or a fold of several.

const DETAIL_LEVELS = { key: "Key steps", code: "Your code", all: "All steps" };
const NEIGHBOURS = 2; // Kept on each side of a key row.
const MAX_KEY_EVENTS = 30;
const MAX_KEY_MARKS = 8; // Of each kind, but all that show the bug.
const STEPS_BEFORE_HANG = 10; // Enough to show a round of a livelock.
const SMALLEST_FOLD = 3;

class Outline {
  constructor(finding) {
    this.finding = finding;
    this.rows = finding.rows;
    this.inCode = this.#findRowsInCode();
    this.keyMarks = this.#findKeyMarks();
    this.setLevel("key");
  }

  setLevel(level) {
    this.level = level;
    this.eligible = this.rows.map((_, index) => level === "all" || this.inCode[index]);
    this.unfolded = level === "key" ? this.#findKeyRows() : this.rows.map(() => true);
    this.#layOut();
  }

  // Puts the row on show, with some neighbours if it was folded.
  reveal(row) {
    if (this.shows(row)) return;
    this.eligible[row] = true;
    this.#unfoldAround(this.unfolded, row);
    this.#layOut();
  }

  unfold(fold) {
    for (const row of fold) this.unfolded[row] = true;
    this.#layOut();
  }

  // The harness's own steps are left out, unless an arrow into the user's code needs them.
  #findRowsInCode() {
    const inCode = this.rows.map((row) => row.kind !== "step" || "stack" in row || "mark" in row);
    for (const { kind, from, to } of this.finding.arrows) {
      const needed = kind === "lifetime" ? this.rows[from].stack >= 0 : inCode[from] || inCode[to];
      if (needed) inCode[from] = inCode[to] = true;
    }
    return inCode;
  }

  // A long schedule may have thousands of preemptions or stale reads. The last ones matter most.
  #findKeyMarks() {
    const byMark = Map.groupBy(this.rows.filter((row) => row.mark), (row) => row.mark);
    return new Set([...byMark].flatMap(([mark, rows]) =>
      (mark === "evidence" ? rows : rows.slice(-MAX_KEY_MARKS))));
  }

  #findKeyRows() {
    const { rows, spans, arrows, focus } = this.finding;
    const key = rows.map(() => false);
    const fewEvents = rows.filter((row) => row.kind === "event").length <= MAX_KEY_EVENTS;
    const latest = [];
    rows.forEach((row, index) => {
      if (this.keyMarks.has(row) || index === focus) {
        this.#unfoldAround(key, index);
        if (row.counterpart) key[row.counterpart.row] = true;
      }
      if (row.kind === "event" && fewEvents) key[index] = true;
      if (row.kind === "stuck") key[index] = key[latest[row.lane] ?? index] = true;
      if (this.eligible[index]) latest[row.lane] = index;
    });
    const hang = rows.findIndex((row) => row.kind === "stuck");
    if (hang >= 0) key.fill(true, Math.max(0, hang - STEPS_BEFORE_HANG), hang);
    for (const span of spans) {
      if (span.kind === "holds" && span.end === rows.length) key[span.begin] = true;
    }
    for (const { kind, from, to } of arrows) {
      if (!isRoutine(kind) && (key[from] || key[to])) key[from] = key[to] = true;
    }
    return key;
  }

  #unfoldAround(unfolded, row) {
    unfolded[row] = true;
    for (const direction of [-1, 1]) {
      let left = NEIGHBOURS;
      for (let near = row + direction; left > 0 && near in this.rows; near += direction) {
        if (!this.eligible[near]) continue;
        unfolded[near] = true;
        --left;
      }
    }
  }

  // lineAt[row] is the row's line; for a row that is left out, the next line.
  #layOut() {
    const lines = [];
    let fold = [];
    const endFold = () => {
      if (fold.length >= SMALLEST_FOLD) lines.push({ fold });
      else for (const row of fold) lines.push({ row });
      fold = [];
    };
    this.rows.forEach((_, row) => {
      if (!this.eligible[row]) return;
      if (!this.unfolded[row]) return void fold.push(row);
      endFold();
      lines.push({ row });
    });
    endFold();

    const lineAt = new Array(this.rows.length + 1).fill(lines.length);
    let next = 0;
    lines.forEach((line, index) => {
      const end = (line.fold?.at(-1) ?? line.row) + 1;
      lineAt.fill(index, next, end);
      next = end;
    });
    this.lines = lines;
    this.lineAt = lineAt;
  }

  shows(row) {
    return this.lines[this.lineAt[row]]?.row === row;
  }
}

