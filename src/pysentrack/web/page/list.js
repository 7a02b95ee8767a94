// The list of hits. Only the rows in view exist, so its length costs nothing.
import { address, byId, detailsOf, folder } from "./api.js";
import { markOf } from "./marks.js";
import { add, clock, drawBoxes, percent } from "./shared/draw.js";

const ROW_HEIGHT = 82; // Pixels.
const THUMBNAIL = [112, 70]; // Pixels.
const SPARE_ROWS = 3; // Beyond each end of the view.
const SETTLE_MILLISECONDS = 60; // Rows that only flash by fetch nothing.

const view = byId("hits"),
  rows = byId("hit-rows"),
  drawn = new Map();
let hits = [],
  chosen = -1,
  showsSentences = false,
  onChoose,
  timer;

export const chosenHit = () => hits[chosen];
export const nextHit = () => hits[chosen + 1];
export const whenChosen = (action) => (onChoose = action);

export function showHits(newHits, { withSentences }) {
  if (newHits[0] !== hits[0]) {
    drawn.clear();
    rows.replaceChildren();
    [chosen, view.scrollTop] = [-1, 0];
  }
  [hits, showsSentences] = [newHits, withSentences];
  rows.style.height = `${ROW_HEIGHT * hits.length}px`;
  refresh();
}

export function choose(hit) {
  chosen = hits.indexOf(hit);
  const top = ROW_HEIGHT * chosen;
  if (hit) view.scrollTop = Math.min(Math.max(view.scrollTop, top + ROW_HEIGHT - view.clientHeight), top);
  view.setAttribute("aria-activedescendant", hit ? `hit-${chosen}` : "");
  refresh();
  if (hit) onChoose(hit);
}

export function step(count) {
  const index = Math.min(Math.max(chosen + count, 0), hits.length - 1);
  if (index !== chosen) choose(hits[index]);
}

export function refresh() {
  const first = Math.max(Math.floor(view.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
  const end = Math.min(Math.ceil((view.scrollTop + view.clientHeight) / ROW_HEIGHT) + SPARE_ROWS, hits.length);
  for (const [index, row] of drawn) {
    if (index < first || index >= end) {
      row.remove();
      drawn.delete(index);
    }
  }
  for (let index = first; index < end; index++) {
    if (!drawn.has(index)) drawn.set(index, drawRow(hits[index], index));
    const row = drawn.get(index),
      badge = row.querySelector(".mark"),
      holds = markOf(hits[index])?.holds;
    row.setAttribute("aria-selected", index === chosen);
    row.setAttribute("aria-setsize", hits.length);
    badge.hidden = holds === undefined;
    badge.className = `mark badge ${(badge.textContent = badge.hidden ? "" : holds ? "right" : "wrong")}`;
  }
  clearTimeout(timer);
  timer = setTimeout(fetchThumbnails, SETTLE_MILLISECONDS);
}

function drawRow(hit, index) {
  const row = add(rows, "div", { id: `hit-${index}`, class: "hit", role: "option", "aria-posinset": index + 1 });
  Object.assign(row.style, { top: `${ROW_HEIGHT * index}px`, height: `${ROW_HEIGHT}px` });
  add(row, "svg", { class: "frame", "aria-hidden": true });
  const text = add(row, "div");
  if (showsSentences) add(text, "p", { class: "wraps" }, hit.sentence);
  const facts = add(text, "div", { class: "row" }),
    time = clock(hit.start);
  if (showsSentences) add(facts, "p", { class: "muted small" }, `${time} · ${hit.clip.name}`);
  else if (time)
    add(add(facts, "p"), "b", {}, time).after(hit.end > hit.start ? ` for ${clock(hit.end - hit.start)}` : "");
  add(facts, "span", { class: "gap" });
  if (hit.verdict !== "holds")
    add(facts, "span", { class: "badge doubt" }, hit.verdict === "possible" ? "possible" : "miss");
  add(facts, "span", { class: "mark" });
  if (!showsSentences) {
    add(text, "p", { class: "muted small" }, `${percent(hit.confidence)} · ${hit.clip.name}`);
    if (hit.reason) add(text, "p", { class: "muted small" }, hit.reason);
  }
  row.onclick = () => {
    choose(hit);
    // On a phone, the player is above the list.
    byId("stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  return row;
}

async function fetchThumbnails() {
  const bare = [...drawn].filter(([, row]) => !row.dataset.isFetched);
  await Promise.all(
    bare.map(async ([index, row]) => {
      const hit = hits[index];
      row.dataset.isFetched = true;
      drawThumbnail(row.firstChild, hit.clip, (await detailsOf(hit)).key_frames);
    }),
  );
  if (bare.length) refresh();
}

// The middle of the event, cropped to its participants.
function drawThumbnail(svg, clip, keyFrames) {
  if (!keyFrames.length) return;
  const [, time, boxes] = keyFrames[keyFrames.length >> 1];
  const low = [0, 1].map((axis) => Math.min(...boxes.map(([, , box]) => box[axis])));
  const high = [2, 3].map((axis) => Math.max(...boxes.map(([, , box]) => box[axis])));
  const needed = Math.max(
    ...THUMBNAIL.map((side, axis) => (1.35 * (high[axis] - low[axis])) / side),
    clip.size[0] / THUMBNAIL[0] / 8,
  );
  const unit = Math.min(needed, Math.max(...THUMBNAIL.map((side, axis) => clip.size[axis] / side)));
  const sides = THUMBNAIL.map((side) => unit * side);
  const corner = sides.map((side, axis) =>
    Math.min(Math.max((low[axis] + high[axis] - side) / 2, 0), clip.size[axis] - side),
  );
  svg.setAttribute("viewBox", [...corner, ...sides].join(" "));
  const [width, height] = clip.size;
  if (clip.has_film)
    add(svg, "image", {
      href: address("frame", { clip: clip.name, time }),
      width,
      height,
      preserveAspectRatio: "none",
    });
  drawBoxes(svg, boxes, folder.colours, clip.size, unit, { isLabelled: false });
}

view.onscroll = refresh;
new ResizeObserver(refresh).observe(view);
