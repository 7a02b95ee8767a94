// Plays a clip from reels of frames. Each frame is drawn together with its boxes, so the two cannot drift apart.
import { byId, capitalised, detailsOf, folder, get } from "./api.js";
import { add, clock, drawBoxes, drawLabel, drawPhases, percent } from "./shared/draw.js";
import { showPlayhead } from "./timelines.js";

const MARGIN = 1.5; // Seconds before and after a hit, which is as far as its tracks go.
const MOST_REELS = 12; // In memory.
const LONGEST_GAP = 1.1; // Seconds of a track across which a box is interpolated.

const canvas = byId("picture"),
  overlay = byId("boxes"),
  scrub = byId("scrub"),
  reels = new Map();
export const now = { clip: null, hit: null, time: 0, span: [0, 0], isPlaying: false };
let shownFrame, phases, lastTick, animation;

// The length of a pixel of the screen, in the pixels of the clip.
export const unit = () => Math.max(now.clip.size[0] / overlay.clientWidth, now.clip.size[1] / overlay.clientHeight);

// Plays a hit over and over, from just before its event. With no hit, it shows the whole clip from `time`.
export async function open(clip, time, hit = null) {
  const [first, last] = clip.span,
    isTimed = hit && hit.start !== null;
  const span = isTimed ? [Math.max(hit.start - MARGIN, first), Math.min(hit.end + MARGIN, last)] : clip.span;
  Object.assign(now, { clip, hit, span, time: time ?? span[0] });
  // Until its own frames come, the last hit's picture must not stand for this one, which could be marked by it.
  if (!reelAt(now.time).frames) clearFrame();
  [scrub.min, scrub.max] = span;
  overlay.setAttribute("viewBox", `0 0 ${clip.size.join(" ")}`);
  byId("hit-title").textContent = hit ? hit.sentence : clip.name;
  byId("hit-clip").textContent = hit ? `${percent(hit.confidence)} · ${clip.name}` : "";
  const unchecked = hit?.unchecked.length && `Not checked: ${hit.unchecked.join(", ")}.`;
  byId("hit-note").textContent = [hit?.reason && capitalised(hit.reason), unchecked].filter(Boolean).join(" ");
  play(isTimed && !matchMedia("(prefers-reduced-motion)").matches);
  if (hit) await detailsOf(hit);
  if (now.hit === hit) redraw();
}

// Fetches the start of a hit that is likely to be played next.
export function prepare(hit) {
  if (hit && hit.start !== null) reelAt(Math.max(hit.start - MARGIN, hit.clip.span[0]), hit.clip);
}

export function play(isPlaying) {
  now.isPlaying = Boolean(isPlaying && now.clip);
  byId("play").textContent = now.isPlaying ? "Pause" : "Play";
  lastTick = performance.now();
  if (now.clip) tick();
}

export function seek(time) {
  if (!now.clip) return;
  now.time = Math.min(Math.max(time, now.span[0]), now.span[1]);
  play(false);
}

function reelAt(time, clip = now.clip) {
  const number = Math.floor(time / folder.reel_seconds),
    key = `${number} ${clip.version} ${clip.name}`;
  const reel = reels.get(key) ?? fetchReel(clip, number, key);
  // A Map keeps its keys in order of insertion, so the first is the one that was used longest ago.
  reels.delete(key);
  reels.set(key, reel);
  if (reels.size > MOST_REELS) reels.delete(reels.keys().next().value);
  return reel;
}

function fetchReel(clip, number, key) {
  const reel = { frames: null };
  get("reel", { clip: clip.name, number }).then(
    async (frames) => {
      for (const frame of frames.filter(({ picture }) => picture))
        frame.image = Object.assign(new Image(), { src: frame.picture });
      await Promise.all(
        frames.map(({ image }) => image && new Promise((loaded) => (image.onload = image.onerror = loaded))),
      );
      reel.frames = frames;
      if (!now.isPlaying) tick();
    },
    (error) => {
      reels.delete(key);
      // A reel of another clip was only fetched ahead, and will be asked for again if it is needed.
      if (clip !== now.clip) return;
      now.isPlaying = false;
      byId("play").textContent = "Play";
      clearFrame();
      throw error;
    },
  );
  return reel;
}

function tick() {
  cancelAnimationFrame(animation);
  const elapsed = Math.min((performance.now() - lastTick) / 1000, 0.25);
  lastTick = performance.now();
  // The clock waits for frames that have not come.
  if (now.isPlaying && reelAt(now.time).frames)
    now.time = now.time + elapsed > now.span[1] ? now.span[0] : now.time + elapsed;
  const { frames } = reelAt(now.time),
    frame = frames?.findLast(({ time }) => time <= now.time + 1e-6) ?? frames?.[0];
  if (frame && frame !== shownFrame) drawFrame((shownFrame = frame));
  if (frames && now.isPlaying) reelAt(Math.min(now.time + folder.reel_seconds, now.span[1]));
  scrub.value = now.time;
  byId("time").textContent = clock(now.time);
  showPlayhead(now.clip, now.time);
  for (const end of phases ? ["x1", "x2"] : []) phases.line.setAttribute(end, phases.x(now.time));
  if (now.isPlaying) animation = requestAnimationFrame(tick);
}

// A track's points are [time, x1, y1, x2, y2].
function boxAt(track, time) {
  const next = track.findIndex(([own]) => own >= time - 1e-3),
    [before, after] = [track[next - 1], track[next]];
  if (after && after[0] <= time + 1e-3) return after.slice(1);
  if (!before || !after || after[0] - before[0] > LONGEST_GAP) return null;
  const share = (time - before[0]) / (after[0] - before[0]);
  return before.map((edge, index) => edge + share * (after[index] - edge)).slice(1);
}

function drawFrame({ time, image, detections }) {
  const [width, height] = now.clip.size,
    scale = unit();
  canvas.hidden = !image;
  if (image) {
    // The canvas has the shape of the clip, so that the boxes fit even if the footage is of another size.
    const sides = [image.width, Math.round((image.width * height) / width)];
    if (canvas.width !== sides[0] || canvas.height !== sides[1]) [canvas.width, canvas.height] = sides;
    canvas.getContext("2d").drawImage(image, 0, 0, ...sides);
  }
  overlay.replaceChildren();
  if (detections) add(overlay, "rect", { class: "ground", width, height });
  for (const [label, [x, y, right, bottom]] of detections ?? []) {
    add(overlay, "rect", { class: "detection", x, y, width: right - x, height: bottom - y, "stroke-width": scale });
    add(overlay, "text", { class: "tick", x: x + 2 * scale, y: y + 11 * scale, "font-size": 10 * scale }, label);
  }
  const participants = now.hit?.details?.participants ?? [],
    large = 1.1 * scale;
  for (const { name, role, outline } of participants.filter(({ outline }) => outline)) {
    add(overlay, "polygon", {
      points: outline.join(" "),
      fill: "none",
      stroke: folder.colours[role],
      "stroke-width": 3 * scale,
    });
    drawLabel(overlay, name, outline[0], folder.colours[role], now.clip.size, large);
  }
  const boxes = participants
    .filter(({ outline }) => !outline)
    .map(({ name, role, track }) => [name, role, boxAt(track, time)]);
  drawBoxes(
    overlay,
    boxes.filter(([, , box]) => box),
    folder.colours,
    now.clip.size,
    large,
  );
}

function clearFrame() {
  [shownFrame, canvas.hidden] = [null, true];
  overlay.replaceChildren();
}

function redraw() {
  if (!now.clip) return;
  const parent = byId("phases");
  parent.replaceChildren();
  phases = now.hit?.details && drawPhases(parent, now.hit.details.evidence, byId("player").clientWidth - 28, now.span);
  if (phases) {
    phases.line = add(phases.svg, "line", { class: "now", y2: phases.bottom });
    phases.svg.onclick = (event) => seek(phases.timeAt(event.clientX - phases.svg.getBoundingClientRect().left));
  }
  shownFrame = null;
  tick();
}

byId("play").onclick = () => play(!now.isPlaying);
scrub.oninput = () => seek(scrub.valueAsNumber);
addEventListener("resize", redraw);
new ResizeObserver(() => shownFrame && drawFrame(shownFrame)).observe(byId("stage"));
