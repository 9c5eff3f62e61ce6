// The page's own state. It lives in the browser's history, so that a reload and Back restore it,
// and in the address, so that a link does.

/** @import {Datapoint, Focus} from "./types.js" */
import {keepInAddress, lit} from "./lit_internals.js";

const VERSION = 2;
/** Mail and chat programs cut off longer links. */
const LONGEST_FRAGMENT = 6000;
const DEFAULTS = {
  /** @type {Focus} */
  focus: {},
  task: "entities",
  published: false,
  /** @type {Record<string, boolean>} The methods that were switched on or off. */
  methods: {},
  /** @type {Record<string, boolean>} The same for kinds of feature. */
  kinds: {},
  allColumns: false,
  /** @type {string | null} The kind of feature whose table stays open if only one fits. */
  openTable: null,
  /** @type {Record<string, [string, number][]>} The kind and index of removed features, by pane. */
  removed: {},
  filter: "all",
  /** The title of the report's finding whose sentences are listed. */
  finding: "",
  search: "",
  /** @type {Record<string, Datapoint[]>} What was typed or generated, by dataset. */
  added: {},
  /** @type {Record<string, string>} By id, the model for a sentence that has one of its own. */
  readers: {},
  /** @type {Record<string, Record<string, unknown>>} The settings of Salience Maps, by method. */
  salience: {},
};
/** @typedef {typeof DEFAULTS} State */

export const state = {...DEFAULTS};
/** @type {Set<() => void>} Functions to call after each change. */
export const listeners = new Set();

// LIT rewrites the address as soon as it starts.
const arrivedWith = {entry: history.state?.page, fragment: location.hash.slice(1)};
let fragment = arrivedWith.fragment;
/** @type {string | undefined} The changed part of the state, as JSON. */
let entry = arrivedWith.entry;

/** @param {Partial<State>} stored */
async function pack(stored) {
  const json = new Blob([JSON.stringify({version: VERSION, ...stored})]).stream();
  const bytes = await new Response(json.pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} packed A fragment. In version 1 it was plain JSON. */
async function unpack(packed) {
  const text = decodeURIComponent(packed);
  if (text.startsWith("{")) return text;
  const bytes = new Blob([Uint8Array.from(atob(text), (one) => one.charCodeAt(0))]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("deflate"))).text();
}

/** Reads the state that the page was opened with. */
export async function restore() {
  try {
    const {version = VERSION, ...stored} = JSON.parse(entry ?? (await unpack(fragment)));
    if (version <= VERSION) Object.assign(state, stored);
  } catch {
    // No fragment, or a link that was cut short.
  }
  entry = JSON.stringify(changed());
}

/** @returns {Partial<State>} */
function changed() {
  const defaults = new Map(Object.entries(DEFAULTS));
  const differs = (/** @type {[string, unknown]} */ [name, value]) =>
    JSON.stringify(value) !== JSON.stringify(defaults.get(name));
  return Object.fromEntries(Object.entries(state).filter(differs));
}

/** Puts the state in the address. If it is too long, the oldest sentences not in view stay out. */
async function rewriteFragment() {
  const [started, stored] = [entry, changed()];
  const inView = [lit.selected?.id, lit.pinned?.id];
  let packed = Object.keys(stored).length ? await pack(stored) : "";
  for (let newest = 32; packed.length > LONGEST_FRAGMENT && newest >= 0.5; newest /= 2) {
    const shorter = Object.entries(state.added).map(([dataset, all]) => [
      dataset,
      all.filter(({id}, at) => all.length - at <= newest || inView.includes(id)),
    ]);
    packed = await pack({...stored, added: Object.fromEntries(shorter)});
  }
  if (entry !== started) return;
  fragment = packed;
  history.replaceState({}, "", location.href);
}

/** @param {Partial<State>} changes */
export function update(changes = {}) {
  Object.assign(state, changes);
  entry = JSON.stringify(changed());
  history.replaceState({}, "", location.href);
  rewriteFragment();
  listeners.forEach((listener) => listener());
}

/** Lets the browser's Back button return to the page as it is now. */
export const markForBack = () => history.pushState(history.state, "", location.href);

keepInAddress(() => ({page: entry, fragment}));
addEventListener("popstate", ({state: stored}) => {
  // An address that was edited by hand has no entry of ours.
  if (!stored?.page) return location.reload();
  const address = new URLSearchParams(location.search);
  update({...DEFAULTS, ...JSON.parse(stored.page), added: state.added});
  lit.goTo(address);
});

/** @param {string} dataset */
export const addedTo = (dataset) => state.added[dataset] ?? [];

/** @param {Datapoint[]} datapoints */
export function rememberAdded(datapoints) {
  const all = new Map([...addedTo(lit.dataset), ...datapoints].map((one) => [one.id, one]));
  update({added: {...state.added, [lit.dataset]: [...all.values()]}});
}
