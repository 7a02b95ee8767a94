// One search. It goes to the clips one at a time, so hits arrive as they are found, and a new search can take over.
import { folder, post } from "./api.js";

const DESCRIBED_AT_ONCE = 60; // Events, after which describing waits to be asked for more.
const MOST_MISSES = 20; // Clips in which the nearest miss is looked for.

export class Search {
  hits = [];
  notes = new Set();
  answer = null;
  isRunning = true;
  isRefused = false;
  isCancelled = false;
  areMisses = false;
  finished = new Set(); // The names of the clips that are done.
  #nextPart = new Map();
  #enough = DESCRIBED_AT_ONCE;

  constructor(sentence, onChange) {
    Object.assign(this, { sentence, onChange });
  }

  get hasMore() {
    return !this.sentence && !this.isRunning && Boolean(this.#nextClip());
  }

  async start() {
    try {
      ({ search: this.number, interval: this.interval } = await post("begin", { sentence: this.sentence }));
    } catch {
      // The search box shows why.
      this.isRefused = true;
    }
    this.isRunning = false;
    await this.goOn();
  }

  describeMore() {
    this.#enough = this.hits.length + DESCRIBED_AT_ONCE;
    return this.goOn();
  }

  // Goes through the clips that it has not been to. It is called again whenever more have been indexed.
  async goOn() {
    if (this.isRunning) return;
    this.isRunning = true;
    for (let clip; !this.isCancelled && !this.isRefused && (clip = this.#nextClip()); ) {
      if (!this.sentence && this.hits.length >= this.#enough) break;
      this.#changed();
      const part = this.#nextPart.get(clip.name) ?? 0;
      const found = await this.#ask(this.sentence ? "find" : "describe", clip, { part });
      if (this.areMisses && found.hits.length) [this.hits, this.areMisses] = [[], false];
      this.hits = this.hits.concat(found.hits);
      this.answer = found.answer ?? this.answer;
      if (found.has_more) this.#nextPart.set(clip.name, part + 1);
      else this.finished.add(clip.name);
      if (this.sentence && !this.hits.length && !this.#nextClip()) await this.#findMisses();
    }
    this.isRunning = false;
    this.#changed();
  }

  async #findMisses() {
    const misses = [];
    for (const clip of folder.clips.slice(0, MOST_MISSES)) {
      if (!this.isCancelled) misses.push(...(await this.#ask("find", clip, { want: "nearest miss" })).hits);
    }
    [this.hits, this.areMisses] = [misses.sort((a, b) => b.confidence - a.confidence), true];
  }

  async #ask(name, clip, more) {
    const found = await post(name, { search: this.number, clip: clip.name, ...more }).catch((error) => {
      return { hits: [], notes: [`${clip.name}: ${error.message}`] };
    });
    // The file may have changed, and so have another length.
    Object.assign(clip, found.clip);
    for (const note of found.notes) this.notes.add(note);
    for (const hit of found.hits) Object.assign(hit, { clip, search: this.number });
    return found;
  }

  #nextClip() {
    return folder.clips.find((clip) => !this.finished.has(clip.name));
  }

  #changed() {
    if (!this.isCancelled) this.onChange(this);
  }
}
