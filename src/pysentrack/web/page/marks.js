// Marks of hits and of examples, their list, and learning from them.
import { byId, capitalised, counted, detailsOf, get, post, queue } from "./api.js";
import { add, clock } from "./shared/draw.js";

const MOST_LISTED = 300; // The latest marks.

let marks = new Map(),
  onChange,
  onLearned;
const enqueue = queue();

export const whenChanged = (action) => (onChange = action);
export const whenLearned = (action) => (onLearned = action);

const rounded = (seconds) => Math.round(1000 * seconds) / 1000;
const keyOf = ({ clip, sentence, start, end, place }) => JSON.stringify([clip, sentence, start, end, place]);

function markFor({ clip, sentence, start, end, details: { place, ids } }) {
  return { clip: clip.name, sentence, start: rounded(start), end: rounded(end), place, ids };
}

export const markOf = (hit) => (hit?.details ? marks.get(keyOf(markFor(hit))) : undefined);

function take(answer) {
  marks = new Map(answer.marks.map((mark) => [keyOf(mark), mark]));
  byId("mark-count").textContent = marks.size;
  byId("marks-folder").textContent = `Marks and learned words are kept in ${answer.folder}`;
  byId("undo").disabled = !answer.is_learned;
  byId("learn").disabled = !marks.size;
  if (byId("marks").open) drawList();
  onChange();
  return answer;
}

const inTurn = (send) => enqueue(() => send().then(take));

export const loadMarks = () => inTurn(() => get("marks"));

// Marks a hit right or wrong, or with null unmarks it.
export const markHit = (hit, holds) =>
  inTurn(async () => {
    await detailsOf(hit);
    return post("mark", { mark: { ...markFor(hit), holds } });
  });

export const markExample = (example, verb) =>
  inTurn(() => post("mark", { mark: { ...example, holds: true }, new_verb: verb }));

function drawList() {
  const table = byId("mark-list");
  table.replaceChildren();
  for (const mark of [...marks.values()].slice(-MOST_LISTED).reverse()) {
    const row = add(table, "tr"),
      verdict = mark.holds ? "right" : "wrong";
    add(add(row, "td"), "span", { class: `badge ${verdict}` }, verdict);
    add(row, "td", {}, mark.sentence);
    add(row, "td", { class: "muted" }, `${clock(mark.start)} · ${mark.clip}`);
    add(add(row, "td", { class: "number" }), "button", { "aria-label": "Remove this mark" }, "×").onclick = () => {
      inTurn(() => post("mark", { mark: { ...mark, holds: null } }));
    };
  }
}

function drawScores(parent, scores) {
  const table = add(parent, "table"),
    head = add(table, "tr");
  add(head, "th", {}, "Held-out marks that it gets right");
  for (const name of ["before", "after"]) add(head, "th", { class: "number" }, name);
  for (const { verb, marks: total, before, after, unmarked } of scores) {
    const row = add(table, "tr"),
      trend = after === null || after === before ? "" : after > before ? "good" : "bad";
    add(row, "td", {}, unmarked ? `${verb}, which also has ${counted(unmarked, "hit")} that you did not mark` : verb);
    add(row, "td", { class: "number before" }, `${before} of ${total}`);
    add(row, "td", { class: `number after ${trend}` }, after === null ? "too few to tell" : `${after} of ${total}`);
  }
}

async function changeLexicon(name, waiting, done) {
  const lesson = byId("lesson");
  if (lesson.ariaBusy === "true") return;
  [lesson.textContent, lesson.ariaBusy] = [waiting, true];
  try {
    const { scores = [], notes = [] } = await inTurn(() => post(name));
    lesson.textContent = done;
    if (scores.length) drawScores(lesson, scores);
    for (const note of notes) add(lesson, "p", {}, capitalised(note));
    onLearned();
  } catch (error) {
    lesson.textContent = capitalised(error.message);
  }
  lesson.ariaBusy = false;
}

byId("open-marks").onclick = () => {
  byId("marks").showModal();
  drawList();
  loadMarks();
};
byId("learn").onclick = () => changeLexicon("learn", "Learning…", "");
byId("undo").onclick = () => changeLexicon("undo", "Undoing…", "The last learning is undone. The marks are kept.");
