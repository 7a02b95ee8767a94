// A timeline for each clip, with its hits. A click plays the hit there, or else the clip from that time.
import { byId, folder } from "./api.js";
import { add } from "./shared/draw.js";

const LENGTH = 1000; // A timeline's width in its own units.
const REACH = 6; // How near a click must be to a hit, in those units.

const lanes = new Map();
let onPick, current;

export const whenPicked = (action) => (onPick = action);

const xOf = ({ span: [first, last] }, time) => (LENGTH * (time - first)) / Math.max(last - first, 1e-9);

function addLane(clip) {
  const row = add(byId("timelines"), "div", { class: "lane" }),
    name = add(row, "button", { title: clip.name }, clip.name);
  const svg = add(row, "svg", { viewBox: `0 0 ${LENGTH} 1`, preserveAspectRatio: "none", "aria-hidden": true });
  const [unsure, sure] = ["unsure", "sure"].map((kind) => add(svg, "path", { class: kind }));
  const now = add(svg, "line", { class: "now", y2: 1 }),
    count = add(row, "span", { class: "muted number" });
  const lane = { row, sure, unsure, now, count, hits: [] };
  name.onclick = () => onPick(clip, clip.span[0]);
  svg.onclick = (event) => {
    const { left, width } = svg.getBoundingClientRect(),
      x = (LENGTH * (event.clientX - left)) / width;
    const hit = lane.hits.findLast(({ start, end }) => xOf(clip, start) - REACH <= x && x <= xOf(clip, end) + REACH);
    onPick(clip, clip.span[0] + (x / LENGTH) * (clip.span[1] - clip.span[0]), hit);
  };
  lanes.set(clip, lane);
  return lane;
}

export function showTimelines(search) {
  const hitsOf = Map.groupBy(
    search.hits.filter((hit) => hit.start !== null),
    (hit) => hit.clip.name,
  );
  const present = new Set(folder.clips);
  for (const [clip, lane] of lanes) {
    if (!present.has(clip)) {
      lane.row.remove();
      lanes.delete(clip);
    }
  }
  for (const clip of folder.clips) {
    const lane = lanes.get(clip) ?? addLane(clip),
      hits = hitsOf.get(clip.name) ?? [];
    const count = search.areMisses ? 0 : hits.length,
      isFinished = search.finished.has(clip.name);
    lane.count.textContent = isFinished ? count.toLocaleString() : count ? `${count}+` : "";
    if (hits.length === lane.hits.length && hits[0] === lane.hits[0]) continue;
    // A hit is a stroke at its start with a line for its length, so that hits which overlap can be told apart.
    const bar = ({ start, end }) => `M${xOf(clip, start)} 0v1m0 -0.5H${xOf(clip, end)}`;
    lane.hits = hits;
    lane.sure.setAttribute(
      "d",
      hits
        .filter((hit) => hit.verdict === "holds")
        .map(bar)
        .join(""),
    );
    lane.unsure.setAttribute(
      "d",
      hits
        .filter((hit) => hit.verdict !== "holds")
        .map(bar)
        .join(""),
    );
  }
}

export function showPlayhead(clip, time) {
  const lane = lanes.get(clip) ?? addLane(clip);
  if (lane !== current) {
    current?.row.removeAttribute("aria-current");
    (current = lane).row.setAttribute("aria-current", true);
  }
  for (const end of ["x1", "x2"]) lane.now.setAttribute(end, xOf(clip, time));
}
