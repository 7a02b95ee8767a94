// The report's table. It follows draw.js in one script.
const { colours, pictures, rows } = JSON.parse(document.getElementById("data").textContent);
const PAGE = 50,
  OPEN_AT_FIRST = 5,
  WRONG = ["error", "missed", "false alarm"];
const [filter, verdict, count, more] = ["filter", "verdict", "count", "more"].map((id) => document.getElementById(id));
const body = document.querySelector("#rows tbody");
let shown = PAGE;

function drawKeyFrame(parent, row, [frame, time, boxes]) {
  const [width, height] = row.size,
    unit = Math.max(width, height) / 240;
  const svg = add(parent, "svg", { class: "frame", viewBox: `0 0 ${width} ${height}` });
  const picture = pictures[row.clip]?.[frame];
  if (picture) add(svg, "image", { href: picture, width, height, preserveAspectRatio: "none" });
  drawBoxes(svg, boxes, colours, row.size, unit);
  drawLabel(svg, clock(time), row.size, "#fff", row.size, unit);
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
    drawPhases(block, finding.evidence, 400);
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
  const key = heading.dataset.key,
    way = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, undefined, { numeric: true }) : a - b);
  rows.sort((a, b) => (a[key] === null) - (b[key] === null) || (a[key] !== null && way * order(a[key], b[key])));
  show();
}

for (const name of new Set(rows.map((row) => row.verdict))) add(verdict, "option", {}, name);
for (const heading of document.querySelectorAll("#rows th")) heading.onclick = () => sortBy(heading);
filter.oninput = verdict.onchange = () => {
  shown = PAGE;
  show();
};
more.onclick = () => {
  shown += 4 * PAGE;
  show();
};
show();
