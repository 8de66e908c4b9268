// Chooses what to show from the address: #ID, #ID/STEP or #coverage.

const anchorOf = (finding) => encodeURIComponent(finding.id);

function showAddressed() {
  const [anchor, step] = location.hash.slice(1).split("/");
  const { findings } = report;
  const finding = findings.find((each) => anchorOf(each) === anchor) ??
    (anchor === "coverage" ? undefined : findings.find((each) => !each.known));

  const link = (target, words, isCurrent) =>
    html("a", { href: `#${target}`, "aria-current": isCurrent ? "page" : undefined }, words);
  setChildren(document.querySelector("nav"),
    findings.map((each) =>
      link(anchorOf(each), each.id + (each.known ? " (known)" : ""), each === finding)),
    findings.length > 0 && link("coverage", "Coverage", !finding));

  const view = finding && new FindingView(finding);
  setChildren(document.querySelector("main"), view ? view.node : coverageView());
  view?.open(Number(step));
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

document.getElementById("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", showAddressed);
showAddressed();
