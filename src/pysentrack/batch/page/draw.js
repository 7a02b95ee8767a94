// The drawing that the report and the page of `pysentrack serve` share. Users' text only ever goes in as textContent.

const LETTER_WIDTH = 6.8; // Pixels, about, in a timeline's font.
const WORD_HEIGHT = 24; // Pixels for each word of a timeline.
const LABEL_SIZE = 11; // Pixels.
const LABEL_HEIGHT = 15; // Pixels.

const ruler = document.createElement("canvas").getContext("2d");

export function add(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const child = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

export const percent = (share) => (share === null ? "" : `${Math.floor(100 * share + 1e-9)}%`);

export function clock(seconds) {
  if (seconds === null) return "";
  const tenths = Math.round(10 * seconds),
    minutes = Math.floor(tenths / 600),
    rest = ((tenths % 600) / 10).toFixed(1);
  if (tenths < 600) return `${rest} s`;
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${lead}:${rest.padStart(4, "0")}`;
}

// In these functions, `unit` is the length of one pixel of the screen in the picture's own pixels.
// A label is a tag of the given colour. It stands on (x, y), or as near to that as keeps it within the picture.
export function drawLabel(svg, text, [x, y], colour, [width, height], unit) {
  ruler.font = `600 ${LABEL_SIZE}px system-ui, sans-serif`;
  const tag = { width: unit * (ruler.measureText(text).width + 8), height: unit * LABEL_HEIGHT };
  const left = Math.max(Math.min(x, width - tag.width), 0),
    top = Math.max(Math.min(y, height) - tag.height, 0);
  add(svg, "rect", { ...tag, x: left, y: top, rx: 3 * unit, fill: colour });
  add(
    svg,
    "text",
    { class: "label", x: left + 4 * unit, y: top + LABEL_SIZE * unit, "font-size": LABEL_SIZE * unit },
    text,
  );
}

export function drawBoxes(svg, boxes, colours, size, unit, { isLabelled = true } = {}) {
  boxes.forEach(([name, role, [x, y, right, bottom]], index) => {
    const shape = { x, y, width: right - x, height: bottom - y, rx: 2 * unit };
    add(svg, "rect", { ...shape, class: "box", fill: "none", stroke: colours[role], "stroke-width": 1.6 * unit });
    // Labels take turns above and below, since participants touch.
    if (isLabelled)
      drawLabel(svg, name, [x - 0.8 * unit, index % 2 ? bottom + LABEL_HEIGHT * unit : y], colours[role], size, unit);
  });
}

// Draws when each phase of each word held, over `span` or else over their own time.
// Returns the drawing, with the functions between a time and its x, or null if no word has a phase.
export function drawPhases(parent, evidence, width, span = null) {
  const words = evidence.filter(([, , phases]) => phases.length);
  const times = words.flatMap(([, , phases]) => phases.flatMap(([, start, end]) => [start, end]));
  if (!times.length) return null;
  const [first, last] = span ?? [Math.min(...times), Math.max(...times)],
    bottom = WORD_HEIGHT * words.length;
  const left = Math.min(LETTER_WIDTH * Math.max(...words.map(([word]) => word.length)) + 14, width / 3);
  const scale = (width - left - 40) / Math.max(last - first, 0.1);
  const x = (time) => left + scale * (Math.min(Math.max(time, first), last) - first);
  const svg = add(parent, "svg", { class: "timeline", viewBox: `0 0 ${width} ${bottom + 16}` });
  words.forEach(([word, confidence, phases], line) => {
    const y = WORD_HEIGHT * line,
      kind = confidence !== null && confidence < 0.5 ? "fails" : "holds";
    add(svg, "text", { x: 0, y: y + 15 }, word);
    for (const [name, start, end] of phases) {
      const length = Math.max(x(end) - x(start) - 1, 3);
      const bar = add(svg, "rect", { class: kind, x: x(start), y: y + 2, width: length, height: 19, rx: 4 });
      add(bar, "title", {}, `${name}: ${clock(start)} to ${clock(end)}`);
      if (length > LETTER_WIDTH * name.length + 4) add(svg, "text", { x: x(start) + 5, y: y + 15 }, name);
    }
    add(svg, "text", { x: width, y: y + 15, "text-anchor": "end" }, percent(confidence));
  });
  add(svg, "text", { class: "tick", x: x(first), y: bottom + 12 }, clock(first));
  add(svg, "text", { class: "tick", x: x(last), y: bottom + 12, "text-anchor": "end" }, clock(last));
  return { svg, bottom, x, timeAt: (position) => first + (position - left) / scale };
}
