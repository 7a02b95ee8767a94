// Users' text only ever goes in as textContent.
const { colours, pictures, rows } = JSON.parse(document.getElementById("data").textContent);
const PAGE = 50, OPEN_AT_FIRST = 5, WRONG = ["error", "missed", "false alarm"];
const [filter, verdict, count, more] = ["filter", "verdict", "count", "more"].map((id) => document.getElementById(id));
const body = document.querySelector("#rows tbody");
let shown = PAGE;

function add(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const child = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

const percent = (share) => (share === null ? "" : `${Math.floor(100 * share + 1e-9)}%`);

function clock(seconds) {
  if (seconds === null) return "";
  const tenths = Math.round(10 * seconds), rest = ((tenths % 600) / 10).toFixed(1);
  return tenths < 600 ? `${rest} s` : `${Math.floor(tenths / 600)}:${rest.padStart(4, "0")}`;
}

function drawKeyFrame(parent, row, [frame, time, boxes]) {
  const [width, height] = row.size, unit = Math.max(width, height) / 240;
  const svg = add(parent, "svg", { class: "frame", viewBox: `0 0 ${width} ${height}` });
  const picture = pictures[row.clip]?.[frame];
  if (picture) add(svg, "image", { href: picture, width, height, preserveAspectRatio: "none" });
  const lettering = { "font-size": 11 * unit, "font-weight": 600, stroke: "#fff", "stroke-width": 2.5 * unit, "paint-order": "stroke" };
  boxes.forEach(([name, role, [x, y, right, bottom]], index) => {
    add(svg, "rect", { x, y, width: right - x, height: bottom - y, fill: "none", stroke: colours[role], "stroke-width": 1.5 * unit });
    // Labels take turns above and below, since participants touch.
    const line = Math.min(Math.max(index % 2 ? bottom + 11 * unit : y - 3 * unit, 11 * unit), height - 3 * unit);
    add(svg, "text", { ...lettering, x, y: line, fill: colours[role] }, name);
  });
  add(svg, "text", { ...lettering, x: width - 4 * unit, y: height - 4 * unit, "text-anchor": "end" }, clock(time));
}

function drawTimeline(parent, evidence) {
  const words = evidence.filter(([, , phases]) => phases.length);
  const times = words.flatMap(([, , phases]) => phases.flatMap(([, start, end]) => [start, end]));
  if (!times.length) return;
  const first = Math.min(...times), last = Math.max(...times), bottom = 24 * words.length;
  const x = (time) => 105 + (255 * (time - first)) / Math.max(last - first, 0.1);
  const svg = add(parent, "svg", { class: "timeline", viewBox: `0 0 400 ${bottom + 16}` });
  words.forEach(([word, confidence, phases], line) => {
    const y = 24 * line, fill = confidence !== null && confidence < 0.5 ? "#f3b6b1" : "#a9e0b8";
    add(svg, "text", { x: 0, y: y + 15 }, word);
    for (const [name, start, end] of phases) {
      const width = Math.max(x(end) - x(start) - 1, 2);
      add(add(svg, "rect", { x: x(start), y: y + 2, width, height: 19, rx: 3, fill }), "title", {}, `${name}: ${clock(start)} to ${clock(end)}`);
      if (width > 6.5 * name.length) add(svg, "text", { x: x(start) + 4, y: y + 15 }, name);
    }
    add(svg, "text", { x: 400, y: y + 15, "text-anchor": "end" }, percent(confidence));
  });
  add(svg, "text", { x: x(first), y: bottom + 12, fill: "#5d6675" }, clock(first));
  add(svg, "text", { x: x(last), y: bottom + 12, fill: "#5d6675", "text-anchor": "end" }, clock(last));
}

function toggle(line, row) {
  const wasOpen = line.getAttribute("aria-expanded") === "true";
  line.setAttribute("aria-expanded", !wasOpen);
  if (wasOpen) return line.nextSibling.remove();
  const cell = add(body.insertBefore(document.createElement("tr"), line.nextSibling), "td", { colspan: 6 });
  if (row.error) add(cell, "p", { class: "finding bad" }, row.error);
  for (const finding of row.findings) {
    const block = add(cell, "div", { class: "finding" });
    if (finding.unchecked) add(block, "p", {}, `unchecked: ${finding.unchecked.join(", ")}`);
    if (finding.reason) add(block, "p", { class: "muted" }, finding.reason);
    for (const keyFrame of finding.key_frames) drawKeyFrame(block, row, keyFrame);
    drawTimeline(block, finding.evidence);
  }
}

function show() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const kept = rows.filter((row) => {
    const text = [row.clip, row.sentence, row.error, row.findings[0]?.reason].join(" ").toLowerCase();
    return (!verdict.value || row.verdict === verdict.value) && words.every((word) => text.includes(word));
  });
  body.replaceChildren();
  kept.slice(0, shown).forEach((row, index) => {
    const line = add(body, "tr", { class: "row", tabindex: 0, "aria-expanded": false });
    add(line, "td", { class: "number" }, row.row);
    add(line, "td", { class: WRONG.includes(row.verdict) ? "bad" : "" }, row.verdict);
    for (const text of [percent(row.confidence), clock(row.start)]) add(line, "td", { class: "number" }, text);
    for (const text of [row.clip, row.sentence]) add(line, "td", {}, text);
    line.onclick = () => toggle(line, row);
    line.onkeydown = (event) => event.key === "Enter" && toggle(line, row);
    if (index < OPEN_AT_FIRST) toggle(line, row);
  });
  count.textContent = `${Math.min(shown, kept.length)} of ${kept.length} shown. Click a row for its evidence.`;
  more.hidden = shown >= kept.length;
}

function sortBy(heading) {
  const key = heading.dataset.key, way = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, undefined, { numeric: true }) : a - b);
  rows.sort((a, b) => (a[key] === null) - (b[key] === null) || (a[key] !== null && way * order(a[key], b[key])));
  show();
}

for (const name of new Set(rows.map((row) => row.verdict))) add(verdict, "option", {}, name);
for (const heading of document.querySelectorAll("#rows th")) heading.onclick = () => sortBy(heading);
filter.oninput = verdict.onchange = () => { shown = PAGE; show(); };
more.onclick = () => { shown += 4 * PAGE; show(); };
show();
