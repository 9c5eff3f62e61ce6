// While the user reads, prepares the answers for the sentence that is likely to be chosen next.

/** @import {Datapoint, Focus} from "./types.js" */
/** @import {Pane} from "./pane.js" */
import {askPanes, panesFor} from "./pane.js";

/** @typedef {{datapoint: Datapoint, focus: Focus}} Opening A sentence, as a click would open it. */

export const ahead = {
  /** @type {() => Opening | undefined} The list sets this. */
  findNext: () => undefined,
  /** Whether Compare is done, and its models may be asked ahead. */
  isIdle: false,
};

let running = {names: "", controller: new AbortController()};
const namesOf = (/** @type {Pane[]} */ panes) => String(panes.map(({name}) => name));

/** Stops preparing, unless the user has just chosen that very sentence. @param {Pane[]} panes */
export function keepPreparing(panes) {
  if (running.names !== namesOf(panes)) running.controller.abort();
  [running.names, ahead.isIdle] = ["", false];
}

/** Makes the requests that a click would. Their answers are remembered. @param {Opening} [next] */
export async function prepare(next = ahead.findNext()) {
  if (!next || !ahead.isIdle) return;
  ahead.isIdle = false;
  const panes = panesFor([next.datapoint]);
  running.controller.abort();
  running = {names: namesOf(panes), controller: new AbortController()};
  const {signal} = running.controller;
  try {
    const {steps} = await askPanes(panes, next.focus, signal);
    for (const {run} of steps) await run(signal);
    ahead.isIdle ||= Boolean(running.names);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
