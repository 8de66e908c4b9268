// The scrolling picture: time runs down, with a lane for each thread. Only the lines in view are in
// the document, so its length does not matter.

const HEADING_HEIGHT = 28;
const OVERVIEW_BANDS = 200;

class Lanes {
  // `onSelect` gets a row's index, and is told about the first row of a selected fold.
  constructor(finding, onSelect) {
    this.finding = finding;
    this.onSelect = onSelect;
    this.outline = new Outline(finding);
    this.drawing = new Drawing(finding, this.outline);
    this.line = 0;

    this.heading = html("div", { class: "heading", "aria-hidden": true });
    this.shapes = svg("svg", { "aria-hidden": true });
    this.texts = html("div", { role: "none" });
    this.stretch = html("div", { class: "stretch", role: "none" }, this.shapes, this.texts);
    this.sheet = html("div", { class: "sheet", role: "none" }, this.heading, this.stretch);
    this.scroller = html("div", {
      class: "lanes", tabindex: 0, role: "listbox", "aria-label": "Steps, in order",
      onscroll: () => this.#draw(),
      onkeydown: (event) => this.#onKey(event),
    }, this.sheet);
    this.overview = html("div", {
      class: "overview", "aria-hidden": true, title: "The marks in the whole schedule",
      onclick: (event) => this.#onOverviewClick(event),
    });
    this.node = html("div", { class: "picture" }, this.scroller, this.overview);
    new ResizeObserver(() => this.#resize()).observe(this.node);
  }

  get row() {
    const line = this.outline.lines[this.line];
    return line.row ?? line.fold[0];
  }

  // Call once the node is in the document. A schedule that nearly fits is not folded.
  open(row) {
    const room = this.scroller.clientHeight / LINE_HEIGHT;
    const fits = this.outline.inCode.filter(Boolean).length <= room * 1.2;
    this.setLevel(fits ? "code" : "key", row);
  }

  setLevel(level, row = this.row) {
    this.outline.setLevel(level);
    this.goTo(row);
  }

  goTo(row) {
    this.outline.reveal(row);
    this.#resize();
    this.#select(this.outline.lineAt[row], true);
  }

  // Goes to the nearest row after (or before) this one that passes, wrapping around.
  seek(test, direction = 1) {
    const { rows } = this.finding;
    for (let distance = 1; distance <= rows.length; ++distance) {
      const row = (this.row + direction * distance + rows.length) % rows.length;
      if (!test(rows[row])) continue;
      this.goTo(row);
      return true;
    }
    return false;
  }

  #select(line, centre = false) {
    this.line = clamp(line, 0, this.outline.lines.length - 1);
    const { scroller, drawing } = this;
    const top = this.line * LINE_HEIGHT;
    const height = scroller.clientHeight - HEADING_HEIGHT;
    const nearest = clamp(scroller.scrollTop, top + LINE_HEIGHT - height, top);
    if (nearest !== scroller.scrollTop) scroller.scrollTop = centre ? top - height / 2 : nearest;
    const row = this.finding.rows[this.row];
    scroller.scrollLeft = Math.min(drawing.laneLeft(row.lane) - GUTTER,
      Math.max(scroller.scrollLeft, drawing.textRight(row) - scroller.clientWidth));
    this.#draw();
    this.onSelect(this.row);
  }

  #activate(line) {
    const { fold } = this.outline.lines[line];
    if (!fold) return this.#select(line);
    this.outline.unfold(fold);
    this.goTo(fold[0]);
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.floor(this.scroller.clientHeight / LINE_HEIGHT) - 2;
    const { lane, counterpart } = this.finding.rows[this.row];
    const isFold = "fold" in this.outline.lines[this.line];
    const action = {
      ArrowDown: () => this.#select(this.line + 1),
      ArrowUp: () => this.#select(this.line - 1),
      ArrowRight: () => this.seek((row) => row.lane === lane),
      ArrowLeft: () => this.seek((row) => row.lane === lane, -1),
      PageDown: () => this.#select(this.line + page),
      PageUp: () => this.#select(this.line - page),
      Home: () => this.#select(0),
      End: () => this.#select(Infinity),
      Enter: () => (isFold ? this.#activate(this.line) : this.goTo(counterpart?.row ?? this.row)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #onOverviewClick(event) {
    const { top, height } = this.overview.getBoundingClientRect();
    const line = Math.floor(((event.clientY - top) / height) * this.outline.lines.length);
    this.#select(Number(event.target.dataset.line ?? line), true);
    this.scroller.focus();
  }

  #resize() {
    const { drawing, outline, finding } = this;
    this.sheet.style.height = `${HEADING_HEIGHT + outline.lines.length * LINE_HEIGHT + 4}px`;
    this.#drawOverview();
    this.sheet.style.width = `${drawing.fit(this.scroller.clientWidth)}px`;
    setChildren(this.heading,
      html("span", { class: "gutter" }, html("span", {}, "step"), html("span", {}, "where")),
      drawing.lives.map(({ lane }) =>
        html("b", { style: `width:${drawing.laneWidth}px` }, finding.lanes[lane])));
    this.#draw();
  }

  #drawOverview() {
    const { lines } = this.outline;
    const ticks = new Map(); // One for each mark in each band.
    lines.forEach(({ row }, line) => {
      const mark = this.finding.rows[row]?.mark;
      if (mark) ticks.set(`${Math.floor((line / lines.length) * OVERVIEW_BANDS)} ${mark}`, line);
    });
    this.overview.hidden = lines.length * LINE_HEIGHT <= this.scroller.clientHeight;
    setChildren(this.overview, [...ticks.values()].map((line) => html("i", {
      class: this.finding.rows[lines[line].row].mark,
      style: `top:calc((100% - 5px) * ${line / lines.length})`,
      "data-line": line,
    })));
  }

  #draw() {
    const { scrollTop, clientHeight } = this.scroller;
    const { lines } = this.outline;
    const first = Math.floor(scrollTop / LINE_HEIGHT);
    const end = Math.min(lines.length, first + Math.ceil(clientHeight / LINE_HEIGHT) + 1);
    this.stretch.style.top = `${HEADING_HEIGHT + first * LINE_HEIGHT}px`;
    setChildren(this.shapes, this.drawing.shapes(first, end, lines[this.line]?.row));
    setChildren(this.texts, lines.slice(first, end).map((_, index) => this.#lineNode(first + index)));
    this.scroller.setAttribute("aria-activedescendant", `line${this.line}`);
  }

  #lineNode(index) {
    const { lines } = this.outline;
    const { fold } = lines[index];
    const row = this.finding.rows[lines[index].row];
    const attributes = {
      id: `line${index}`, role: "option", "aria-selected": index === this.line,
      "aria-posinset": index + 1, "aria-setsize": lines.length,
      onclick: () => this.#activate(index),
    };
    if (fold) {
      return html("div", { ...attributes, class: "line fold" },
        html("span", { class: "gutter" }, `+ ${counted(fold.length, "more step")}`));
    }
    const { drawing } = this;
    return html("div", {
      ...attributes,
      class: `line ${row.kind} ${row.mark ?? ""} ${"stack" in row ? "" : "harness"}`,
      "aria-label": [row.step, this.finding.lanes[row.lane], tagWords(row), row.text,
        placeOf(row)].filter(Boolean).join(", "),
    },
      html("span", { class: "gutter" },
        html("span", {}, row.step && String(row.step)),
        // A long file name is cut, but never its line number.
        placeOf(row).split(/(?=:\d+$)/).map((part) => html("span", {}, part))),
      html("i", { style: `left:${drawing.lifeline(row.lane)}px` }),
      html("span", {
        class: drawing.leavesLane(row) ? "words over" : "words", title: row.text,
        style: `left:${drawing.textLeft(row.lane)}px`,
      }, tagOf(row), row.text));
  }
}

