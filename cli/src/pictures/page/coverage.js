// What the search covered: all that there is to say when the verdict is "held".

function tableOf(title, headings, rows) {
  return rows.length > 0 && html("section", {},
    html("h3", {}, title),
    html("table", {},
      html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading))),
      rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))))));
}

function statusOf(invariant) {
  const broken = report.findings.filter((finding) => finding.invariant === invariant.name);
  const status = (classes, words) => html("span", { class: `status ${classes}` }, words);
  if (broken.some((finding) => !finding.known)) return status("violated", "violated");
  if (broken.length > 0) return status("inconclusive", "violated, known");
  if (invariant.schedules === 0) return status("faint", "not exercised");
  return report.verdict === "inconclusive" ? status("", "not seen to fail") : status("held", "held");
}

function coverageSentence(schedules) {
  if (report.verdict === "inconclusive") return report.reason;
  const fresh = report.findings.filter((finding) => !finding.known).length;
  const known = report.findings.length - fresh;
  const noun = known > 0 ? "new finding" : "finding";
  return `${fresh > 0 ? counted(fresh, noun) : `No ${noun}`} in ${counted(schedules, "schedule")}` +
    (known > 0 ? `; ${grouped(known)} known.` : ".");
}

function coverageView() {
  const { coverage, shard } = report;
  const schedules = coverage.engines.reduce((sum, engine) => sum + engine.schedules, 0);
  const share = (count) => [
    html("span", { class: "number" }, grouped(count)),
    html("span", { class: "bar" },
      count > 0 && html("i", { style: `width:${Math.min(100, (100 * count) / schedules)}%` })),
  ];
  const facts = [
    `seed ${report.seed}`,
    shard.count > 1 && `shard ${shard.index} of ${shard.count}`,
    coverage.memoryModel && `memory model: ${coverage.memoryModel}`,
    coverage.faults.length === 0 && "no faults injected",
    report.interrupted && "interrupted",
  ];
  const listed = (lead, names) => names.length > 0 && `${lead}: ${names.join(", ")}`;
  const notes = [
    listed("Not instrumented", coverage.uninstrumented),
    listed("In the baseline, but not found", report.staleBaseline),
    ...report.notes,
  ];
  return html("article", { class: "coverage", tabindex: 0 },
    html("div", { class: "headline" },
      html("h2", {}, coverageSentence(schedules)),
      html("p", { class: "faint" }, facts.filter(Boolean).join(" · "))),
    html("div", { class: "columns" },
      tableOf("Invariants", ["Name", "Result", "Schedules that put it to the test"],
        coverage.invariants.map((each) => [each.name, statusOf(each), share(each.schedules)])),
      html("div", {},
        tableOf("Engines", ["Name", "Schedules", "Scenarios", "Seconds", ""],
          coverage.engines.map((engine) => [engine.name, grouped(engine.schedules),
            grouped(engine.scenarios), engine.seconds.toFixed(1), engine.gaveUp])),
        tableOf("Injected faults", ["Name", "Schedules that it struck"],
          coverage.faults.map((fault) => [fault.name, share(fault.schedules)])),
        notes.filter(Boolean).map((note) => html("p", { class: "note" }, note)))));
}

