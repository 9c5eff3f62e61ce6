// Calls to the Python side. They use LIT's own endpoints, so any LIT server can answer them.

/** @import {Datapoint} from "./types.js" */
import {lit} from "./lit_internals.js";

const REMEMBERED_ANSWERS = 300;
const PATIENCE_MILLISECONDS = 1500;
/** @type {Map<string, {answer: Promise<any>, pending?: AbortSignal}>} */
const remembered = new Map();

/**
 * What the list has learned that outdates answers, by model: how the `types` are matched, and
 * whether it `isComplete`, so that causes can draw on the whole dataset.
 * @type {Record<string, {types: string, isComplete: boolean}>}
 */
export const revisions = {};

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Posts datapoints to an endpoint. A failure is an Error whose message gives the reason.
 * @param {string} endpoint
 * @param {Record<string, string>} query
 * @param {Datapoint[]} datapoints
 * @param {{config?: object, signal?: AbortSignal}} options
 */
export async function post(endpoint, query, datapoints, {config, signal} = {}) {
  // The server knows the dataset's own datapoints by their ids.
  const inputs = datapoints.map((one) => (one.meta.added ? one : one.id));
  const parameters = new URLSearchParams({dataset_name: lit.dataset, ...query, do_predict: "0"});
  const request = {method: "POST", body: JSON.stringify({inputs, config}), signal};
  const response = await fetch(`${endpoint}?${parameters}`, request).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error((await response.text()).split("\n\nDetails:")[0]);
  return response.json();
}

/**
 * Runs one of the actions of lit/compare.py.
 * @param {string} action
 * @param {string} model
 * @param {Datapoint[]} datapoints
 * @param {object} [options]
 * @param {AbortSignal} [signal]
 */
export async function call(action, model, datapoints, options = {}, signal = undefined) {
  const [query, config] = [{model, interpreter: "compare"}, {action, ...options}];
  const {result, error} = await post("get_interpretations", query, datapoints, {config, signal});
  if (error) throw new Error(error);
  return result;
}

/**
 * As `call` for one datapoint, but shares a recent answer, or one that is on its way.
 * @param {string} action
 * @param {string} model
 * @param {Datapoint} datapoint
 * @param {object} options
 * @param {AbortSignal} signal
 */
export async function cachedCall(action, model, datapoint, options, signal) {
  const revision = action === "cause" ? revisions[model] : revisions[model]?.types;
  const key = JSON.stringify([action, model, lit.dataset, datapoint.id, options, revision]);
  let known = remembered.get(key);
  if (!known || known.pending?.aborted) {
    known = {answer: call(action, model, [datapoint], options, signal), pending: signal};
    remembered.set(key, known);
    const [oldest] = remembered.keys();
    if (remembered.size > REMEMBERED_ANSWERS) remembered.delete(oldest);
  }
  const answer = await known.answer.catch((error) => {
    if (remembered.get(key) === known) remembered.delete(key);
    throw error;
  });
  delete known.pending;
  signal.throwIfAborted();
  return answer;
}

let urgent = Promise.resolve();

/**
 * Marks work that someone is watching. Background work waits for it with `whenIdle`.
 * @template T
 * @param {Promise<T>} work
 */
export function inForeground(work) {
  urgent = Promise.allSettled([urgent, work]).then(() => {});
  return work;
}

/** Waits until the foreground is idle, but not so long that a slow method starves the rest. */
export function whenIdle() {
  const idle = async () => {
    for (let awaited; awaited !== urgent; ) await (awaited = urgent);
  };
  return Promise.race([
    idle(),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS)),
  ]);
}
