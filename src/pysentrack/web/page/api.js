// Requests to the server, and what all parts of the page share.

export const byId = (id) => document.getElementById(id);

// The server's latest word on the folder: its clips, the colours of roles, and how indexing goes.
export const folder = { clips: [], colours: {} };

const TOAST_MILLISECONDS = 6000;
let toastTimer;

export const address = (name, query = {}) => `api/${name}?${new URLSearchParams(query)}`;

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Start it again, and open the address that it prints.");
  });
  if (response.ok) return response;
  throw new Error(response.status === 400 ? (await response.json()).error : await response.text());
}

export const get = async (name, query) => (await request(address(name, query))).json();

export async function post(name, body = {}) {
  const headers = { "content-type": "application/json" };
  return (await request(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

// Each clip stays one object while its facts change, since hits, timelines, zones and the player all hold on to it.
export async function loadFolder() {
  const state = await get("state"),
    known = new Map(folder.clips.map((clip) => [clip.name, clip]));
  const clips = state.clips.map((clip) => Object.assign(known.get(clip.name) ?? {}, clip));
  Object.assign(folder, state, { clips });
}

// Gives a function that runs requests one after another, so that they arrive in order and the last answer is the newest.
export function queue() {
  let last = Promise.resolve();
  // It is async so that its promise is not `sent`, which counts as handled, and whose failure would never be shown.
  return async (send) => {
    const sent = last.then(send);
    last = sent.catch(() => {});
    return sent;
  };
}

export const capitalised = (text) => text.replace(/^[a-z]+(?=[ ,])/, (word) => word[0].toUpperCase() + word.slice(1));

export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;

export function tell(text) {
  const toast = byId("toast");
  toast.textContent = capitalised(text);
  // It is shown anew, so that it lies above any dialog.
  toast.togglePopover(false);
  toast.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.togglePopover(false), TOAST_MILLISECONDS);
}

// A hit's tracks and words, which are fetched only once it is in view.
export function detailsOf(hit) {
  hit.fetched ??= get("hit", { search: hit.search, number: hit.number }).then(
    (details) => (hit.details = details),
    (error) => {
      hit.fetched = null;
      throw error;
    },
  );
  return hit.fetched;
}

export function pressOn(keys, event) {
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action(event);
}
