// Calls to the Python side. They use LIT's own endpoints, so any LIT server can answer them.

import {lit} from "./lit_internals.js";

const REMEMBERED_ANSWERS = 300;
const PATIENCE_MILLISECONDS = 1500;
const remembered = new Map();

/** Posts datapoints to an endpoint. A failure is an Error whose message gives the reason. */
export async function post(endpoint, query, datapoints, {config, signal} = {}) {
  // The server knows the dataset's own datapoints by their ids.
  const inputs = datapoints.map((one) => (one.meta.added ? one : one.id));
  const address = `${endpoint}?${new URLSearchParams({dataset_name: lit.dataset, ...query})}`;
  const body = JSON.stringify({inputs, config});
  const response = await fetch(address, {method: "POST", body, signal}).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error((await response.text()).split("\n\nDetails:")[0]);
  return response.json();
}

/** Runs one of the actions of lit/compare.py. */
export async function call(action, model, datapoints, options = {}, signal = undefined) {
  const query = {model, interpreter: "compare", do_predict: 0};
  const config = {action, ...options};
  const {result, error} = await post("get_interpretations", query, datapoints, {config, signal});
  if (error) throw new Error(error);
  return result;
}

/** As `call` for one datapoint, but a recent answer is not asked for again. */
export async function cachedCall(action, model, datapoint, options, signal) {
  const key = JSON.stringify([action, model, lit.dataset, datapoint.id, options]);
  if (!remembered.has(key)) {
    remembered.set(key, await call(action, model, [datapoint], options, signal));
    if (remembered.size > REMEMBERED_ANSWERS) remembered.delete(remembered.keys().next().value);
  }
  signal.throwIfAborted();
  return remembered.get(key);
}

let urgent = Promise.resolve();

/** Marks work that someone is watching. Background work waits for it with `whenIdle`. */
export function inForeground(work) {
  urgent = Promise.allSettled([urgent, work]).then(() => {});
  return work;
}

/** Waits until the foreground is idle, but not so long that a slow method starves the rest. */
export function whenIdle() {
  const idle = async () => {
    for (let awaited; awaited !== urgent;) await (awaited = urgent);
  };
  return Promise.race([
    idle(),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS)),
  ]);
}
