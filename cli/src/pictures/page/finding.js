// One finding: the broken promise, the picture, and beside it the selected step.

const KEY_HELP = "↑ ↓ step · ← → same thread · n p marks · Enter follow or unfold · / find";

class FindingView {
  constructor(finding) {
    this.finding = finding;
    this.firstStep = finding.rows.find((row) => row.step)?.step;
    this.selection = html("div", { class: "selection" });
    this.replay = html("code", { class: "command" });
    this.#showReplay();
    this.lanes = finding.rows.length > 0 && new Lanes(finding, (row) => this.#showRow(row));
    this.node = html("article", { class: "finding", onkeydown: (event) => this.#onKey(event) },
      this.#headline(),
      html("section", { class: "board", "aria-label": "The schedule" },
        this.lanes ? [this.#toolbar(), this.lanes.node, this.#footer()]
          : html("p", { class: "faint" }, "No steps were recorded.")),
      html("aside", {}, this.selection, this.#details()));
  }

  // Call once the node is in the document.
  open(step) {
    const { lanes, finding } = this;
    if (!lanes) {
      setChildren(this.selection, sourceOf(report.stacks[finding.location] ?? []));
      return centreListings(this.selection);
    }
    const linked = finding.rows.findIndex((row) => row.step === step);
    lanes.open(linked >= 0 ? linked : finding.focus);
    this.levels.value = lanes.outline.level;
    lanes.scroller.focus({ focusVisible: false });
  }

  #headline() {
    const { finding, firstStep } = this;
    const facts = [
      finding.invariant,
      finding.variant && `variant ${finding.variant}`,
      report.stacks[finding.location]?.[0].place,
      finding.known && "known from the baseline",
      `${finding.engine} engine${finding.schedule ? `, schedule ${grouped(finding.schedule)}` : ""}`,
      finding.faults.length > 0 && `faults: ${finding.faults.join(", ")}`,
      firstStep > 1 && `the steps before ${grouped(firstStep)} were not kept`,
      !finding.exact && "its threads ran freely, so a replay may not fail",
    ];
    return html("div", { class: "headline" },
      html("h2", {}, finding.sentence),
      html("p", { class: "faint" }, facts.filter(Boolean).join(" · ")));
  }

  #toolbar() {
    const { lanes } = this;
    this.levels = html("select", {
      "aria-label": "Which steps to show", onchange: () => lanes.setLevel(this.levels.value),
    }, Object.entries(DETAIL_LEVELS).map(([value, words]) => html("option", { value }, words)));
    this.query = html("input", {
      type: "search", placeholder: "Step number or text", "aria-label": "Find a step",
      onkeydown: (event) => this.#onQueryKey(event),
    });
    this.status = html("span", { class: "faint", role: "status" });
    const jump = (words, direction) =>
      html("button", { type: "button", onclick: () => this.#seekMark(direction) }, words);
    const steps = this.finding.rows.filter((row) => row.step).length;
    return html("div", { class: "toolbar" },
      this.levels, jump("Previous mark", -1), jump("Next mark", 1), this.query, this.status,
      html("span", { class: "faint total" }, counted(steps, "step")));
  }

  #footer() {
    return html("footer", {},
      html("div", { class: "legend" }, this.lanes.drawing.legend()), html("div", {}, KEY_HELP));
  }

  #details() {
    const { finding } = this;
    const part = (title, content) =>
      html("details", { open: "" }, html("summary", {}, title), content);
    const quote = (title, text) => text && part(title, html("pre", { tabindex: 0 }, text));
    return [
      quote("Scenario", finding.scenario.join("\n")),
      quote("If the pool is meant to do this, declare", finding.excusedBy),
      quote("Output", finding.output),
      quote("ThreadSanitizer", finding.sanitizer),
      finding.replay && part("Replay", this.replay),
    ];
  }

  #seekMark(direction) {
    this.lanes.seek((row) => this.lanes.outline.keyMarks.has(row), direction);
  }

  #onKey(event) {
    const isTyping = event.target.matches("input, select");
    if (!this.lanes || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "n") this.#seekMark(1);
    else if (event.key === "p") this.#seekMark(-1);
    else if (event.key === "/") this.query.select();
    else return;
    event.preventDefault();
  }

  #onQueryKey(event) {
    if (event.key === "Escape") this.lanes.scroller.focus();
    const query = this.query.value.trim().toLowerCase();
    if (event.key !== "Enter" || query === "") return;
    const step = /^[\d,]+$/.test(query) && Number(query.replaceAll(",", ""));
    const wordsOf = (row) => `${this.finding.lanes[row.lane]} ${row.text} ${placeOf(row)}`;
    const matches = (row) => (step ? row.step === step : wordsOf(row).toLowerCase().includes(query));
    const found = this.lanes.seek(matches, event.shiftKey ? -1 : 1);
    this.status.textContent = found ? "" : "No such step";
  }

  #showRow(index) {
    const { finding } = this;
    const row = finding.rows[index];
    const { counterpart } = row;
    const follow = () => {
      this.lanes.goTo(counterpart.row);
      this.lanes.scroller.focus();
    };
    setChildren(this.selection,
      this.#card(index),
      counterpart && this.#card(counterpart.row,
        html("button", { type: "button", class: "follow", onclick: follow }, counterpart.caption)));
    centreListings(this.selection);
    this.#showReplay(row.step);
  }

  #showReplay(step) {
    const stop = step && this.finding.exact && [" ", html("span", {}, `--gdb --step ${step}`)];
    setChildren(this.replay, this.finding.replay, stop);
  }

  #card(index, caption) {
    const { rows, lanes, spans } = this.finding;
    const row = rows[index];
    const holds = spans.filter((span) =>
      span.kind === "holds" && span.lane === row.lane && span.begin <= index && index < span.end);
    // An event has no place of its own, so the thread's latest one stands in.
    const standIn = row.kind === "event" &&
      rows.slice(0, index).findLast((other) => other.lane === row.lane && "stack" in other);
    const facts = [
      row.step && `step ${grouped(row.step)}`,
      ...new Set(holds.map((hold) => hold.text)),
      row.kind === "access" && holds.length === 0 && this.firstStep === 1 && "holds no lock",
      standIn && "shown at its latest step",
    ].filter(Boolean);
    return html("section", { class: `card ${row.mark ?? ""}` },
      caption,
      html("h3", {}, tagOf(row), html("b", {}, lanes[row.lane]), ` ${row.text} `,
        facts.length > 0 && html("span", { class: "faint" }, `(${facts.join("; ")})`)),
      sourceOf(framesOf(standIn || row)));
  }
}

