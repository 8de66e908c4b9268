// The user's code at one place, with the call stack that led there.

function listingOf(frame) {
  const { path, lines } = report.sources[frame.source];
  if (!(frame.line in lines)) {
    const why = frame.line === 0 ? "has no line information" : "could not be read at this line";
    return html("p", { class: "faint" }, `${path} ${why}.`);
  }
  let [first, last] = [frame.line, frame.line];
  while (first - 1 in lines) --first;
  while (last + 1 in lines) ++last;
  const listing = html("div", { class: "listing", tabindex: 0, role: "group", "aria-label": path });
  for (let number = first; number <= last; ++number) {
    listing.append(html("div", { "aria-current": number === frame.line ? "true" : undefined },
      html("span", {}, String(number)), lines[number]));
  }
  return listing;
}

// Works only once the listings are in the document.
function centreListings(parent) {
  for (const line of parent.querySelectorAll(".listing [aria-current]")) {
    const listing = line.parentElement;
    listing.scrollTop = line.offsetTop - (listing.clientHeight - line.offsetHeight) / 2;
  }
}

// Choosing a frame of the stack shows that frame's code.
function sourceOf(frames) {
  if (frames.length === 0) return html("p", { class: "faint" }, "None of your code is involved.");
  const code = html("div");
  const buttons = frames.map((frame, depth) => html("button", {
    type: "button", title: report.sources[frame.source].path, onclick: () => show(depth),
  }, html("b", {}, frame.place), ` ${frame.function}`));
  function show(depth) {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === depth));
    setChildren(code, listingOf(frames[depth]));
    centreListings(code);
  }
  show(0);
  return html("div", { class: "source" }, code, html("div", { class: "frames" }, buttons));
}

