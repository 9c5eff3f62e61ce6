// The page's own state, which lives in its address so that a reload or a link restores it.

import {keepInAddress, lit} from "./lit_internals.js";

const VERSION = 1;
const DEFAULTS = {
  /** The sentence and the model that were last asked, with the `span`, `label` and `contrast`. */
  focus: {},
  task: "entities",
  published: false,
  /** Methods and kinds of feature that were switched on or off, by name. */
  methods: {},
  kinds: {},
  allColumns: false,
  /** The kind of feature whose table stays open when there is room for only one. */
  openTable: null,
  filter: "all",
  search: "",
  /** The datapoints that were typed or generated, by dataset. */
  added: {},
  /** The settings of Salience Maps, by method. */
  salience: {},
  /** The user's choice of models, while others stand in for a sentence in another language. */
  chosenModels: null,
};

function fromAddress() {
  try {
    const {version, ...stored} = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    return version === VERSION ? stored : {};
  } catch {
    return {}; // No fragment, or a link that was cut short.
  }
}

export const state = {...DEFAULTS, ...fromAddress()};
/** Functions to call after each change. */
export const listeners = new Set();

export function update(changes = {}) {
  Object.assign(state, changes);
  history.replaceState({}, "", location.href);
  listeners.forEach((listener) => listener());
}

keepInAddress(() => {
  const changed = Object.entries(state).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(DEFAULTS[name]),
  );
  const stored = {version: VERSION, ...Object.fromEntries(changed)};
  return changed.length ? encodeURIComponent(JSON.stringify(stored)) : "";
});
addEventListener("hashchange", () => location.reload());

export const addedTo = (dataset) => state.added[dataset] ?? [];

export function rememberAdded(datapoints) {
  const all = new Map([...addedTo(lit.dataset), ...datapoints].map((one) => [one.id, one]));
  update({added: {...state.added, [lit.dataset]: [...all.values()]}});
}
