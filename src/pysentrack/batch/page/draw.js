// The drawing that the report and the page of `pysentrack serve` share. Users' text only ever goes in as textContent.

const LETTER_WIDTH = 6.8; // Pixels, about, in a timeline's font.
const WORD_HEIGHT = 24; // Pixels for each word of a timeline.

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
  const tenths = Math.round(10 * seconds), minutes = Math.floor(tenths / 600), rest = ((tenths % 600) / 10).toFixed(1);
  if (tenths < 600) return `${rest} s`;
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${lead}:${rest.padStart(4, "0")}`;
}

// In these functions, `unit` is the length of one pixel of the screen in the picture's own pixels.
export function drawLabel(svg, text, x, y, unit, colour = "") {
  const label = add(svg, "text", { class: "label", x, y, "font-size": 11 * unit, "stroke-width": 2.5 * unit }, text);
  label.style.fill = colour;
  return label;
}

export function drawBoxes(svg, boxes, colours, [width, height], unit, { isLabelled = true } = {}) {
  boxes.forEach(([name, role, [x, y, right, bottom]], index) => {
    const shape = { x, y, width: right - x, height: bottom - y, rx: 2 * unit };
    add(svg, "rect", { ...shape, class: "box", fill: "none", stroke: colours[role], "stroke-width": 1.6 * unit });
    // Labels take turns above and below, since participants touch.
    const line = Math.min(Math.max(index % 2 ? bottom + 12 * unit : y - 4 * unit, 11 * unit), height - 3 * unit);
    const left = Math.max(Math.min(x, width - LETTER_WIDTH * unit * name.length), 0);
    if (isLabelled) drawLabel(svg, name, left, line, unit, colours[role]);
  });
}

// Draws when each phase of each word held, over `span` or else over their own time.
// Returns the drawing, with the functions between a time and its x, or null if no word has a phase.
export function drawPhases(parent, evidence, width, span = null) {
  const words = evidence.filter(([, , phases]) => phases.length);
  const times = words.flatMap(([, , phases]) => phases.flatMap(([, start, end]) => [start, end]));
  if (!times.length) return null;
  const [first, last] = span ?? [Math.min(...times), Math.max(...times)], bottom = WORD_HEIGHT * words.length;
  const left = Math.min(LETTER_WIDTH * Math.max(...words.map(([word]) => word.length)) + 14, width / 3);
  const scale = (width - left - 40) / Math.max(last - first, 0.1);
  const x = (time) => left + scale * (Math.min(Math.max(time, first), last) - first);
  const svg = add(parent, "svg", { class: "timeline", viewBox: `0 0 ${width} ${bottom + 16}` });
  words.forEach(([word, confidence, phases], line) => {
    const y = WORD_HEIGHT * line, kind = confidence !== null && confidence < 0.5 ? "fails" : "holds";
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
