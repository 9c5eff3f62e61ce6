// Prepares the answers for the next sentence of the list while the user reads this one.

/** @import {Datapoint, Focus} from "./types.js" */
/** @import {Pane} from "./pane.js" */
import {askPanes, panesFor} from "./pane.js";

/** @type {{find: () => {datapoint: Datapoint, focus: Focus} | undefined}} The list sets this. */
export const nextSentence = {find: () => undefined};

let running = {names: "", controller: new AbortController()};
const namesOf = (/** @type {Pane[]} */ panes) => String(panes.map(({name}) => name));

/** Stops preparing, unless the user has just chosen that very sentence. @param {Pane[]} panes */
export function keepPreparing(panes) {
  if (running.names !== namesOf(panes)) running.controller.abort();
  running.names = "";
}

/** Makes the requests that a click on the next sentence would. Their answers are remembered. */
export async function prepareNext() {
  const next = nextSentence.find();
  if (!next) return;
  const panes = panesFor([next.datapoint]);
  running.controller.abort();
  running = {names: namesOf(panes), controller: new AbortController()};
  const {signal} = running.controller;
  try {
    const {steps} = await askPanes(panes, next.focus, signal);
    for (const {run} of steps) await run(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
