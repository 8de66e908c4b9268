// What every part of the page uses. The scripts are joined into one module, this one first.
// The report's text enters the page only as text nodes and attribute values, never as markup.

const report = JSON.parse(document.getElementById("report").textContent);

// An attribute named "onEVENT" is a listener. Children that are false, null or "" are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function setChildren(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const framesOf = (row) => report.stacks[row.stack] ?? [];
const placeOf = (row) => framesOf(row)[0]?.place ?? "";
const isRoutine = (arrowKind) => arrowKind === "wakes" || arrowKind === "lifetime";

// Marks are told apart by these words as well as by colour.
const MARK_TAGS = {
  critical: "critical",
  fault: "injected",
  stale: "stale read",
  evidence: "bug",
};

const tagWords = (row) => (row.kind === "stuck" ? "stuck" : MARK_TAGS[row.mark]);

function tagOf(row) {
  const words = tagWords(row);
  return words && html("span", { class: `tag ${row.mark ?? ""}` }, words);
}

