// What stands above the hits: their number or the answer, the plot of a count, and any notes.
import { byId, counted, folder } from "./api.js";
import { add, clock } from "./shared/draw.js";

const INTERVALS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400]; // Seconds.
const MOST_BARS = 30;
const PLOT_HEIGHT = 96; // Pixels.

function answerText({ kind, value, is_sure: isSure }) {
  if (kind === "whether") return value ? (isSure ? "Yes" : "Possibly") : "No";
  if (kind === "when") return value === null ? "Never" : `${isSure ? "First at" : "No sooner than"} ${clock(value)}`;
  return `${isSure ? "" : "At most "}${kind === "how long" ? clock(value) : value.toLocaleString()}`;
}

function tallyText({ sentence, hits, areMisses, isRunning, isRefused, finished }) {
  if (isRefused) return "Not understood";
  if (!folder.clips.length) return "No clip is ready yet";
  if (areMisses) return hits.length ? `No hits. The nearest ${hits.length > 1 ? "misses" : "miss"}:` : "No hits";
  const possible = hits.filter((hit) => hit.verdict === "possible").length;
  const sure = counted(hits.length - possible, sentence ? "hit" : "event");
  const found = !possible
    ? sure
    : possible === hits.length
      ? counted(possible, "possible hit")
      : `${sure} and ${possible} possible`;
  if (isRunning) return `${found} so far, from ${finished.size} of ${counted(folder.clips.length, "clip")}…`;
  return sentence
    ? `${found} in ${counted(new Set(hits.map((hit) => hit.clip.name)).size, "clip")}`
    : `What happened: ${found}`;
}

// A bar for each interval, with the clips added together. A hit counts where it starts, as in `ask`.
function drawPlot(parent, { hits, interval, answer }) {
  const first = Math.min(...folder.clips.map((clip) => clip.span[0])),
    last = Math.max(...folder.clips.map((clip) => clip.span[1]));
  const seconds =
    interval ?? INTERVALS.find((length) => (last - first) / length <= MOST_BARS) ?? (last - first) / MOST_BARS;
  const low = Math.floor(first / seconds),
    bars = Math.floor(last / seconds) + 1 - low,
    counts = new Map();
  for (const hit of hits) {
    const number = Math.floor(hit.start / seconds + 1e-9);
    counts.set(number, (counts.get(number) ?? 0) + 1);
  }
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 1),
    width = byId("results").clientWidth;
  const left = 8 + 7 * String(most).length,
    top = 6,
    base = PLOT_HEIGHT - 16,
    step = (width - left) / bars;
  const caption = `per ${seconds % 60 ? `${+seconds.toFixed(2)} s` : `${seconds / 60} min`}${folder.clips.length > 1 ? ", all clips" : ""}`;
  const svg = add(parent, "svg", {
    viewBox: `0 0 ${width} ${PLOT_HEIGHT}`,
    class: answer.is_sure ? "" : "bound",
    role: "img",
    "aria-label": `Counts ${caption}`,
  });
  for (const [y, count] of [
    [top, most],
    [base, 0],
  ]) {
    add(svg, "line", { x1: left, x2: width, y1: y, y2: y });
    add(svg, "text", { class: "tick", x: 0, y: y + 4 }, count);
  }
  for (const [number, count] of counts) {
    const height = ((base - top) * count) / most,
      x = left + step * (number - low);
    const bar = add(svg, "rect", { x, y: base - height, width: Math.max(step - 2, 1), height, rx: 1.5 });
    add(bar, "title", {}, `${count} from ${clock(number * seconds)}`);
  }
  const ticks = [
    [left, "start", clock(low * seconds)],
    [(left + width) / 2, "middle", caption],
    [width, "end", clock((low + bars) * seconds)],
  ];
  for (const [x, anchor, text] of ticks)
    add(svg, "text", { class: "tick", x, y: PLOT_HEIGHT - 2, "text-anchor": anchor }, text);
}

export function showSummary(search) {
  const tally = byId("tally"),
    notes = byId("notes"),
    texts = [...(folder.indexing?.errors ?? []), ...search.notes];
  tally.textContent = search.answer ? answerText(search.answer) : tallyText(search);
  if (search.answer) add(tally, "span", { class: "muted small" }, ` · ${tallyText(search)}`);
  tally.setAttribute("aria-busy", search.isRunning);

  byId("plot").replaceChildren();
  // The most at once is of one moment in one clip, so there is nothing to add up.
  if (search.answer?.kind === "how many" && !search.answer.is_peak && !search.areMisses) drawPlot(byId("plot"), search);

  notes.hidden = !texts.length;
  notes.open ||= !search.isRunning && !search.hits.length;
  notes.firstElementChild.textContent = counted(texts.length, "note");
  notes.lastElementChild.replaceChildren();
  for (const text of texts) add(notes.lastElementChild, "li", {}, text);
  byId("more").hidden = !search.hasMore;
}
