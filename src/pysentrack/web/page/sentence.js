// The search box: completes words, and shows how the sentence is understood.
import { byId, capitalised, folder, get, pressOn } from "./api.js";
import { add } from "./shared/draw.js";

const MOST_COMPLETIONS = 6;
const LONGEST_PHRASE = 4; // Words, as in "to the left of".
const PAUSE_MILLISECONDS = 250; // After the last key, before the sentence is read.

export const box = byId("sentence");
const list = byId("completions"),
  line = byId("reading");
let words = [],
  offered = [],
  chosen = -1,
  isSubmitted = false,
  latest,
  timer;

// A new zone, label or verb may change how the sentence in the box is read.
export async function loadWords() {
  words = await get("words");
  await showReading({ isFinished: isSubmitted });
}

// The words that go on from the end of the text, each with the whole text that it would make.
function completionsOf(text) {
  if (!/\S\S$/.test(text)) return [];
  const starts = [...text.matchAll(/\S+/g)].slice(-LONGEST_PHRASE).map((word) => word.index);
  const found = starts.flatMap((start) => {
    const typed = text.slice(start).toLowerCase();
    return words
      .filter(([word]) => word.startsWith(typed))
      .map(([word, gloss]) => ({ word, gloss, typed, text: `${text.slice(0, start)}${word} ` }));
  });
  // A word that is already whole needs no list, and the Tab key then goes on to the next control.
  return found.some(({ word, typed }) => word === typed) ? [] : found.slice(0, MOST_COMPLETIONS);
}

function offer(completions, index = -1) {
  [offered, chosen] = [completions, index];
  list.replaceChildren();
  offered.forEach((completion, number) => {
    const item = add(
      list,
      "li",
      { id: `completion-${number}`, role: "option", "aria-selected": number === chosen },
      completion.word,
    );
    add(item, "span", { class: "muted small" }, completion.gloss);
    item.onpointerdown = (event) => {
      event.preventDefault();
      accept(completion);
    };
  });
  list.hidden = !offered.length;
  box.setAttribute("aria-expanded", !list.hidden);
  box.setAttribute("aria-activedescendant", chosen < 0 ? "" : `completion-${chosen}`);
}

function accept(completion) {
  box.value = completion.text;
  box.oninput();
}

export async function showReading({ isFinished }) {
  clearTimeout(timer);
  isSubmitted = isFinished;
  if (isFinished) offer([]);
  const sentence = box.value,
    asked = (latest = sentence.trim() ? get("understand", { sentence }).catch((error) => error) : null);
  const reading = await asked;
  if (asked !== latest || sentence !== box.value) return;
  // A word that is half typed is no mistake yet.
  if (reading instanceof Error && offered.length) return;
  line.replaceChildren();
  if (!reading) {
    add(
      line,
      "span",
      { class: "muted" },
      "Ask in plain English: “someone ran and then stopped”, “how many cars turned left?”",
    );
  } else if (reading instanceof Error) {
    add(line, "span", { class: isFinished ? "bad" : "muted" }, capitalised(reading.message));
  } else {
    add(line, "span", { class: "muted" }, "Read as: ");
    add(line, "span", {}, `${reading.summary} `);
    for (const [noun, role] of reading.participants) {
      const chip = add(line, "span", { class: "badge role" }, `${noun} `);
      add(chip, "span", { class: "muted" }, role);
      chip.style.setProperty("--role", folder.colours[role]);
      line.append(" ");
    }
    for (const phrase of reading.in_footage) {
      add(add(line, "span", { class: "badge" }, `${phrase} `), "span", { class: "muted" }, "from the footage");
      line.append(" ");
    }
    for (const word of reading.unchecked)
      add(add(line, "span", { class: "badge doubt", title: "Not checked" }), "s", {}, word);
  }
}

box.oninput = () => {
  isSubmitted = false;
  offer(completionsOf(box.value));
  clearTimeout(timer);
  timer = setTimeout(() => showReading({ isFinished: false }), PAUSE_MILLISECONDS);
};
box.onblur = () => offer([]);
box.onkeydown = (event) => {
  if (!offered.length || event.shiftKey) return;
  pressOn(
    {
      ArrowDown: () => offer(offered, (chosen + 1) % offered.length),
      ArrowUp: () => offer(offered, (chosen < 1 ? offered.length : chosen) - 1),
      Tab: () => accept(offered[Math.max(chosen, 0)]),
      Enter: chosen >= 0 && (() => accept(offered[chosen])),
      Escape: () => offer([]),
    },
    event,
  );
};
