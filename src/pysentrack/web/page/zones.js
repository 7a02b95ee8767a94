// Shows a clip's zones on the picture, and edits them by pointer or by keys.
import { byId, get, post, pressOn, queue } from "./api.js";
import { now, play, unit } from "./player.js";
import { add, drawLabel } from "./shared/draw.js";

const GRIP = 12; // Pixels of the screen within which a corner or a line is taken hold of.
const STEP = 10; // Pixels of the screen for an arrow key, or a tenth of that with Shift.
const COLOUR = "#ffc53d";
const HINTS = {
  new: "Click points on the ground: two for a line, more for a polygon. Keys: arrows, Space, Enter.",
  old: "Drag the zone or a corner. Keys: arrows, Space for the next corner, Enter to save.",
};

const stage = byId("stage"),
  layer = byId("zone-layer"),
  editor = byId("zone-editor");
const nameBox = byId("zone-name"),
  sharedBox = byId("zone-shared");
let clip,
  zones = [],
  onChange,
  cursor,
  dragged;
// The zone being edited: its saved `name`, or null if it is new, its `points`, and the `corner` to move, or -1 for all.
let draft = null;
const inTurn = queue();

export const whenChanged = (action) => (onChange = action);

export async function showZonesOf(newClip) {
  if (newClip === clip) return draw();
  [clip, zones] = [newClip, []];
  if (draft) edit(null);
  draw();
  await exchange(({ name }) => get("zones", { clip: name }));
}

// Makes a request about the clip on show, and takes its zones unless another is on show by then.
async function exchange(send) {
  const own = clip,
    answer = await inTurn(() => send(own));
  if (clip === own) take(answer);
}

export function openZones() {
  play(false);
  cursor = null;
  edit(null);
  stage.focus();
}

export function closeZones() {
  draft = null;
  draw();
}

function take(answer) {
  zones = answer.zones;
  byId("zone-file").textContent = answer.file ? `On the command line: --lexicon ${answer.file}` : "";
  draw();
  if (draft) drawList();
}

function edit(zone) {
  draft = { name: zone?.name ?? null, points: structuredClone(zone?.points ?? []), corner: -1 };
  [nameBox.value, sharedBox.checked] = [draft.name ?? "", zone?.is_shared ?? false];
  byId("zone-hint").textContent = HINTS[zone ? "old" : "new"];
  byId("zone-delete").disabled = !zone;
  drawList();
  draw();
}

function drawList() {
  byId("zone-list").replaceChildren();
  for (const zone of [...zones, null]) {
    const button = add(
      byId("zone-list"),
      "button",
      { type: "button", "aria-pressed": (zone?.name ?? null) === draft.name },
      zone?.name ?? "+ New zone",
    );
    button.onclick = () => {
      edit(zone);
      stage.focus();
    };
  }
}

function draw() {
  stage.classList.toggle("editing", Boolean(draft));
  layer.replaceChildren();
  if (!clip) return;
  layer.setAttribute("viewBox", `0 0 ${clip.size.join(" ")}`);
  // The player draws a zone that takes part in the hit, in the colour of its role.
  const scale = unit(),
    taken = now.hit?.details?.participants.map(({ name }) => name) ?? [];
  const others = zones.filter(({ name }) => (draft ? name !== draft.name : !taken.includes(name)));
  for (const zone of [...others, ...(draft?.points.length ? [draft] : [])]) {
    add(layer, "polygon", {
      points: zone.points.join(" "),
      class: zone === draft ? "chosen" : "",
      "stroke-width": 2 * scale,
    });
    if (zone.name) drawLabel(layer, zone.name, zone.points[0], COLOUR, clip.size, 1.1 * scale);
  }
  draft?.points.forEach(([cx, cy], index) => {
    add(layer, "circle", {
      cx,
      cy,
      r: 5 * scale,
      "stroke-width": 2 * scale,
      class: index === draft.corner ? "chosen" : "",
    });
  });
  if (cursor && draft?.name === null) {
    const arm = GRIP * scale;
    add(layer, "path", {
      class: "cursor",
      d: `M${cursor}m${-arm} 0h${2 * arm}m${-arm} ${-arm}v${2 * arm}`,
      "stroke-width": 2 * scale,
    });
  }
}

// Sends the draft, or with `isKept` false deletes it. A zone that is refused stays on the picture, to be mended.
async function save(isKept) {
  const zone = isKept ? { name: nameBox.value, points: draft.points, is_shared: sharedBox.checked } : null,
    oldName = draft.name;
  await exchange(({ name }) => post("change_zone", { clip: name, old_name: oldName, zone }));
  onChange();
}

async function finish(isKept) {
  const saved = draft;
  // Until the answer comes, a click would add a point to a zone that has already been sent.
  stage.inert = editor.inert = true;
  await save(isKept).finally(() => {
    stage.inert = editor.inert = false;
    if (draft) stage.focus();
  });
  if (draft === saved) edit(null);
}

const inPicture = (point) => point.map((value, axis) => Math.min(Math.max(value, 0), clip.size[axis]));

function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(layer.getScreenCTM().inverse());
  return inPicture([x, y]);
}

function move(shift) {
  const moved = (point) => point.map((value, axis) => value + shift[axis]);
  draft.points = draft.points.map((point, index) =>
    draft.corner < 0 ? moved(point) : index === draft.corner ? inPicture(moved(point)) : point,
  );
  draw();
}

function isOn({ points }, [x, y]) {
  const path = new Path2D(`M${points.join("L")}z`),
    context = document.createElement("canvas").getContext("2d");
  context.lineWidth = 2 * GRIP * unit();
  return context.isPointInPath(path, x, y) || context.isPointInStroke(path, x, y);
}

stage.onclick = () => draft || play(!now.isPlaying);
stage.onpointerdown = (event) => {
  if (!draft) return;
  const point = pointOf(event);
  draft.corner = draft.points.findIndex(([x, y]) => Math.hypot(x - point[0], y - point[1]) <= GRIP * unit());
  if (draft.corner < 0 && draft.name !== null && !isOn(draft, point))
    edit(zones.find((zone) => isOn(zone, point)) ?? null);
  if (draft.corner < 0 && draft.name === null) draft.corner = draft.points.push(point) - 1;
  dragged = { last: point, hasMoved: false };
  stage.setPointerCapture(event.pointerId);
  draw();
};
stage.onpointermove = (event) => {
  if (!dragged || !draft) return;
  const point = pointOf(event);
  move(point.map((value, axis) => value - dragged.last[axis]));
  dragged = { last: point, hasMoved: true };
};
stage.onlostpointercapture = async () => {
  const isMoved = dragged?.hasMoved && draft?.name;
  dragged = null;
  if (!isMoved) return;
  nameBox.value = draft.name;
  await save(true);
};

stage.onkeydown = (event) => {
  if (!draft) return;
  const isNew = draft.name === null,
    length = (event.shiftKey ? STEP / 10 : STEP) * unit();
  const here = cursor ?? clip.size.map((side) => side / 2);
  const arrow = (x, y) => () =>
    isNew ? (cursor = inPicture([here[0] + x * length, here[1] + y * length])) : move([x * length, y * length]);
  pressOn(
    {
      ArrowLeft: arrow(-1, 0),
      ArrowRight: arrow(1, 0),
      ArrowUp: arrow(0, -1),
      ArrowDown: arrow(0, 1),
      " ": () =>
        isNew
          ? draft.points.push((cursor = here))
          : (draft.corner = ((draft.corner + 2) % (draft.points.length + 1)) - 1),
      Backspace: () => isNew && draft.points.pop(),
      Delete: () => !isNew && finish(false),
      Enter: () => (nameBox.value ? finish(true) : nameBox.focus()),
    },
    event,
  );
  draw();
};

editor.onsubmit = (event) => {
  event.preventDefault();
  finish(true);
};
byId("zone-delete").onclick = () => finish(false);
new ResizeObserver(draw).observe(stage);
