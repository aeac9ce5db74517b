// Steps through the trace. Every string of the film is shown as text, never as markup.
const byId = id => document.getElementById(id);
const { columns, legend, frames, files } = JSON.parse(byId("film").textContent);
let current = 0;
let shownFile = null;

function add(parent, tag, text = "", className = "") {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  return parent.appendChild(element);
}

function drawLanes() {
  columns.forEach((name, place) => {
    const heading = add(byId("headings"), "div");
    for (let rail = 0; rail < place; rail++) add(heading, "span", "", "cell");
    add(heading, "span", name, "words");
  });
  frames.forEach(({ from, to, symbol, tone, text }, index) => {
    const row = add(byId("frames"), "li", "", tone);
    const [first, last] = [Math.min(from ?? to, to), Math.max(from ?? to, to)];
    columns.forEach((_, place) => {
      const mark = to === null || place === to ? symbol : place === from ? "○" : "";
      const cell = add(row, "span", mark, "cell");
      cell.classList.toggle("left", first < place && place <= last);
      cell.classList.toggle("right", first <= place && place < last);
    });
    add(row, "span", text, "words");
    row.onclick = () => show(index);
  });
  legend.forEach(entry => add(byId("legend"), "span", entry));
}

// Scrolls only that box, where `scrollIntoView` would move the page too.
function centre(element, box, covered = 0) {
  box.scrollTop = element.offsetTop - (box.clientHeight + covered - element.offsetHeight) / 2;
}

function markOnly(list, index) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  list.children[index]?.setAttribute("aria-current", "step");
}

function showStandings() {
  const standings = new Map(frames.slice(0, current + 1).flatMap(frame => frame.changes));
  byId("standings").replaceChildren();
  for (const [lane, { state, wakers }] of standings) {
    if (!state && wakers.length === 0) continue;
    const row = add(byId("standings"), "tr");
    add(row, "th", lane);
    add(row, "td", state);
    add(row, "td", wakers.join("\n"), "quiet");
  }
}

function showSource(at) {
  const lines = byId("lines");
  lines.classList.toggle("elsewhere", !at);
  byId("place").textContent = at ? at.join(":") : "This step is at no line of these files";
  const [file, line] = at ?? [shownFile ?? Object.keys(files)[0], 0];
  if (file !== shownFile) {
    lines.replaceChildren();
    files[file].forEach((text, index) => add(lines, "li", text).setAttribute("value", index + 1));
    shownFile = file;
  }
  markOnly(lines, line - 1);
  if (at) centre(lines.children[line - 1], lines);
}

function show(index) {
  current = Math.max(0, Math.min(index, frames.length - 1));
  const { text, tone, at } = frames[current];
  const rows = byId("frames");
  [...rows.children].forEach((row, place) => row.classList.toggle("later", place > current));
  markOnly(rows, current);
  centre(rows.children[current], byId("scroller"), byId("headings").offsetHeight);
  Object.assign(byId("now"), { textContent: text, className: tone });
  Object.assign(byId("slider"), { max: frames.length, value: current + 1 });
  byId("count").textContent = `${current + 1} of ${frames.length}`;
  byId("back").ariaDisabled = current === 0;
  byId("forward").ariaDisabled = current === frames.length - 1;
  showStandings();
  if (!byId("source").hidden) showSource(at);
}

byId("printed").hidden = !byId("printed").lastChild.textContent.trim();
byId("source").hidden = Object.keys(files).length === 0;
if (frames.length === 0) {
  document.querySelector("nav").remove();
  document.querySelector("main").remove();
  byId("now").textContent = "There were no steps to show.";
  byId("printed").open = true;
} else {
  drawLanes();
  show(0);
  byId("back").onclick = () => show(current - 1);
  byId("forward").onclick = () => show(current + 1);
  byId("slider").oninput = event => show(event.target.value - 1);
  document.onkeydown = event => {
    const goal = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: frames.length }[event.key];
    if (goal === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(goal);
  };
}

// A book that has this page in a frame sizes that frame by it.
new ResizeObserver(() => parent.postMessage({ traceHeight: document.body.offsetHeight }, "*"))
  .observe(document.body);
