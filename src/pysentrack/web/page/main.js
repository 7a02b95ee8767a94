// Joins the parts of the page, and gives the keys their meanings.
import { address, byId, counted, folder, loadFolder, post, pressOn, request, tell } from "./api.js";
import * as list from "./list.js";
import * as marks from "./marks.js";
import * as player from "./player.js";
import { Search } from "./search.js";
import * as sentence from "./sentence.js";
import { showSummary } from "./summary.js";
import { showTimelines, whenPicked } from "./timelines.js";
import * as zones from "./zones.js";

const POLL_MILLISECONDS = 300;
const PANELS = ["about-hit", "zone-editor", "example-editor"];
const { now } = player;
let search,
  pollTimer,
  panel = "about-hit",
  areZonesChanged = false;

function startSearch(text) {
  if (search) search.isCancelled = true;
  areZonesChanged = false;
  search = new Search(text.trim(), showSearch);
  history.replaceState(null, "", `#${encodeURIComponent(search.sentence)}`);
  showSearch();
  search.start();
}

function showSearch() {
  showSummary(search);
  showTimelines(search);
  list.showHits(search.hits, { withSentences: !search.sentence });
  if (panel !== "about-hit") return;
  if (search.hits.length && now.hit?.search !== search.number && search.shownFirst !== search.hits[0]) {
    list.choose((search.shownFirst = search.hits[0]));
  } else if (!search.hits.length && folder.clips.length && (!now.clip || now.hit)) {
    show(now.clip ?? folder.clips[0], now.clip ? now.time : null);
  }
}

async function show(clip, time, hit = null) {
  const opened = player.open(clip, time, hit);
  showMarks();
  await opened;
  showMarks();
  await zones.showZonesOf(now.clip);
  if (hit && hit === now.hit) player.prepare(list.nextHit());
}

function showMarks() {
  for (const [id, holds] of [
    ["right", true],
    ["wrong", false],
  ]) {
    byId(id).disabled = !now.hit || now.hit.start === null;
    byId(id).setAttribute("aria-pressed", marks.markOf(now.hit)?.holds === holds);
  }
  list.refresh();
}

function mark(holds) {
  if (byId("right").disabled || panel !== "about-hit") return;
  // Only a mark that is on show is taken away, and not one that has yet to be fetched.
  const isNew = marks.markOf(now.hit)?.holds !== holds;
  marks.markHit(now.hit, isNew ? holds : null);
  if (isNew) list.step(1);
}

function openPanel(name) {
  if (!now.clip || name === panel) return;
  panel = name;
  for (const id of PANELS) byId(id).hidden = id !== name;
  if (name === "zone-editor") return zones.openZones();
  zones.closeZones();
  if (name === "example-editor") {
    [byId("example-start").value, byId("example-end").value] = [
      now.hit?.start?.toFixed(1) ?? "",
      now.hit?.end?.toFixed(1) ?? "",
    ];
    // An example may lie anywhere in the clip, and not only within the hit.
    list.choose(null);
    show(now.clip, now.time);
    return byId("stage").focus();
  }
  byId("hits").focus({ preventScroll: true });
  if (areZonesChanged && search.sentence) startSearch(search.sentence);
}

function setExampleTime(id) {
  openPanel("example-editor");
  byId(id).value = now.time.toFixed(1);
  if (id === "example-end" && !byId("example-verb").value) byId("example-verb").focus();
}

async function saveExample(event) {
  event.preventDefault();
  const [subject, verb, object] = ["subject", "verb", "object"].map((part) => byId(`example-${part}`).value);
  const [start, end] = ["start", "end"].map((part) => byId(`example-${part}`).valueAsNumber);
  await marks.markExample({ clip: now.clip.name, sentence: `${subject} ${verb} ${object}`, start, end }, verb);
  byId("example-start").value = byId("example-end").value = "";
  byId("stage").focus();
  tell("The example is saved. When you have marked them all, learn from the marks.");
}

async function download(query) {
  tell("Preparing the file…");
  const response = await request(address("export", { search: search.number, ...query }));
  const name = response.headers.get("content-disposition").match(/filename(?:\*=utf-8''|=")([^"]*)/)[1];
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(await response.blob()),
    download: decodeURIComponent(name),
  });
  link.click();
  URL.revokeObjectURL(link.href);
  tell("The file is downloaded.");
}

function openExport() {
  byId("export-table").disabled = byId("export-clips").disabled = !search.hits.length || search.areMisses;
  byId("export-one").disabled = !list.chosenHit();
  byId("export").showModal();
}

async function poll() {
  const before = folder.clips.length;
  await loadFolder();
  const { is_running: isRunning, waiting, task, share } = folder.indexing;
  byId("folder").textContent = folder.folder;
  byId("indexing").hidden = !waiting;
  byId("indexing-text").textContent =
    `${isRunning ? task : "Indexing is stopped"}, with ${counted(waiting, "file")} to go`;
  Object.assign(byId("indexing-bar"), { hidden: !isRunning, value: share });
  byId("indexing-switch").textContent = isRunning ? "Cancel" : "Go on";
  clearTimeout(pollTimer);
  if (isRunning) pollTimer = setTimeout(poll, POLL_MILLISECONDS);
  if (search && (folder.clips.length > before || !isRunning)) {
    // A new clip may have the label that a refused sentence lacked.
    if (search.isRefused) startSearch(search.sentence);
    else search.goOn();
    sentence.loadWords();
  }
}

function submit() {
  startSearch(sentence.box.value);
  sentence.showReading({ isFinished: true });
}

const KEYS = {
  "/": () => {
    sentence.box.focus();
    sentence.box.select();
  },
  "?": () => byId("keys").showModal(),
  " ": () => player.play(!now.isPlaying),
  ArrowDown: () => list.step(1),
  ArrowUp: () => list.step(-1),
  PageDown: () => list.step(10),
  PageUp: () => list.step(-10),
  Home: () => list.step(-Infinity),
  End: () => list.step(Infinity),
  ArrowLeft: (event) => player.seek(now.time - (event.shiftKey ? 5 : 0.1)),
  ArrowRight: (event) => player.seek(now.time + (event.shiftKey ? 5 : 0.1)),
  j: () => list.step(1),
  k: () => list.step(-1),
  y: (event) => event.repeat || mark(true),
  n: (event) => event.repeat || mark(false),
  z: () => openPanel(panel === "zone-editor" ? "about-hit" : "zone-editor"),
  e: () => openPanel(panel === "example-editor" ? "about-hit" : "example-editor"),
  i: () => setExampleTime("example-start"),
  o: () => setExampleTime("example-end"),
  m: () => byId("open-marks").click(),
  x: openExport,
  Escape: () => {
    openPanel("about-hit");
    byId("hits").focus({ preventScroll: true });
  },
};

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=range])"),
    isPressing = event.key === " " && event.target.matches("button, summary");
  if (document.querySelector("dialog[open]") || isPressing || (isTyping && event.key !== "Escape")) return;
  pressOn(
    {
      ...KEYS,
      Enter:
        panel === "example-editor" && event.target.id === "stage" && (() => byId("example-editor").requestSubmit()),
    },
    event,
  );
});
addEventListener("unhandledrejection", (event) => tell(event.reason.message));
addEventListener("focus", () => marks.loadMarks());

list.whenChosen((hit) => show(hit.clip, null, hit));
whenPicked((clip, time, hit) => {
  const isOfHit = hit && panel === "about-hit";
  list.choose(isOfHit ? hit : null);
  if (!isOfHit) show(clip, time);
});
marks.whenChanged(showMarks);
marks.whenLearned(() => {
  sentence.loadWords();
  submit();
});
zones.whenChanged(() => {
  areZonesChanged = true;
  sentence.loadWords();
});

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  areZonesChanged = false;
  openPanel("about-hit");
  submit();
  byId("hits").focus({ preventScroll: true });
};
byId("example-editor").onsubmit = saveExample;
const CLICKS = {
  right: () => mark(true),
  wrong: () => mark(false),
  more: () => search.describeMore(),
  "open-zones": KEYS.z,
  "open-example": KEYS.e,
  "open-export": openExport,
  "open-keys": KEYS["?"],
  "zone-done": KEYS.Escape,
  "example-done": KEYS.Escape,
  "example-in": KEYS.i,
  "example-out": KEYS.o,
  "export-table": () => download({ kind: "table" }),
  "export-clips": () => download({ kind: "clips" }),
  "export-one": () => download({ kind: "clips", number: list.chosenHit().number }),
  "indexing-switch": () => post("index", { go: !folder.indexing.is_running }).then(poll),
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = action;

// Unlike decodeURIComponent, this accepts a stray "%" in an address that was typed by hand.
sentence.box.value ||= new URLSearchParams(`text=${location.hash.slice(1).replaceAll("&", "%26")}`).get("text");
await poll();
if (!search) submit();
sentence.loadWords();
marks.loadMarks();
// Files may have been added since the server started.
if (!folder.indexing.is_stopped) post("index", { go: true }).then(poll);
