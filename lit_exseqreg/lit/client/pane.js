// What the server has said so far about one model and one sentence.

/** @import {Datapoint, Focus, Question, Row, Span, Statement, Switch, View} from "./types.js" */
import {modelsOf} from "./languages.js";
import {cachedCall, inForeground, messageOf} from "./server.js";
import {state, update} from "./state.js";

/** @typedef {{priority: number, run: (signal: AbortSignal) => Promise<void>}} Step */

/**
 * Whether a method or a kind of feature is on: by the user's choice, or else by default.
 * @type {(choices: Record<string, boolean>, one: Switch) => boolean}
 */
export const isOn = (choices, {name, on}) => choices[name] ?? on;

export class Pane {
  /** @type {View | undefined} */
  view;
  /** @type {Record<string, Record<string, Row>>} By kind of feature, and then by method. */
  rows = {};
  /** @type {Statement[]} The mistake's cause, and the training sentences behind it. */
  causes = [];
  /** @type {Statement | undefined} What the model says without the removed features. */
  outcome;
  /** Why the last request that failed did so. */
  error = "";
  #removal = new AbortController();

  /** @param {string} model @param {Datapoint} datapoint */
  constructor(model, datapoint) {
    this.model = model;
    this.datapoint = datapoint;
    this.name = `${model} ${datapoint.id}`;
  }

  /** The question with all its defaults filled in. */
  get question() {
    return this.view?.question;
  }

  get methods() {
    return this.view?.methods.filter((method) => isOn(state.methods, method)) ?? [];
  }

  /**
   * Runs an action. A failure is kept in `this.error`, and gives `undefined`.
   * @param {string} action @param {object} options @param {AbortSignal} signal
   */
  async #request(action, options, signal) {
    const all = {question: this.question, ...options};
    return cachedCall(action, this.model, this.datapoint, all, signal).catch((error) => {
      signal.throwIfAborted();
      this.error = messageOf(error);
    });
  }

  /**
   * Gets the sentence, its entities and the features. What is left out takes its default.
   * @param {Question & {like?: {text: string, span?: Span | null}}} asked
   * @param {AbortSignal} signal
   */
  async ask({span, label, contrast, at, like}, signal) {
    const {task, published, kinds} = state;
    const question = {span, label, contrast, at, task, published};
    this.view = await this.#request("ask", {question, like, kinds}, signal);
  }

  /**
   * Asks the leading pane's question, of the same words or those that took their place.
   * @param {Pane} lead @param {AbortSignal} signal
   */
  follow({view, question, datapoint}, signal) {
    const like = view?.region && {text: view.text, span: question?.span};
    const own = state.focus.places?.[this.datapoint.id];
    const at = datapoint === this.datapoint ? question?.at : own?.at;
    return this.ask({...question, at, span: own?.span, like}, signal);
  }

  /** The requests that fill the pane. Those with a lower `priority` are made first. */
  steps() {
    const {view} = this;
    if (!view?.region) return [];
    // The plain answer comes from one of the methods, which therefore runs even when it is hidden.
    const needed = view.methods.filter((method) => method.answers || this.methods.includes(method));
    /** @type {Step[]} */
    const steps = view.tables.flatMap(({kind, methods}) =>
      needed
        .filter(({name}) => methods.includes(name))
        .map(({name, priority}) => ({
          priority,
          run: async (signal) => {
            const row = await this.#request("weights", {kind, method: name}, signal);
            (this.rows[kind] ??= {})[name] = row ?? {error: this.error};
          },
        })),
    );
    if (view.causePriority) {
      const run = async (/** @type {AbortSignal} */ signal) => {
        this.causes = (await this.#request("cause", {}, signal)) ?? [];
      };
      steps.push({priority: view.causePriority, run});
    }
    return [{priority: 0, run: () => this.#askWithoutRemoved()}, ...steps];
  }

  /** The answer in plain words, as far as it has arrived. Later tables add only what they found. */
  get statements() {
    const [first = [], ...others] = (this.view?.tables ?? []).map(({kind}) =>
      Object.values(this.rows[kind] ?? {}).flatMap((row) => row.statements ?? []),
    );
    const changes = others.flat().filter(({topic, found}) => topic === "change" && found);
    const kept = first.filter(({topic, found}) => found || topic !== "change" || !changes.length);
    const distinct = [...new Map([...kept, ...changes].map((one) => [one.text, one])).values()];
    // Beside an edit that corrects a mistake, those that give another wrong answer are noise.
    const corrects = distinct.some(({gold}) => gold);
    const shown = distinct.filter(({topic, gold}) => topic !== "change" || gold || !corrects);
    return [...shown, ...this.causes];
  }

  /** A feature's index holds only for these words, in this task. */
  get #removalKey() {
    const {span, task, published} = this.question ?? {};
    return `${this.name} ${span} ${task} ${published}`;
  }

  /** The kind and the index of each feature that the user has removed. */
  get removed() {
    const kinds = this.view?.tables.map(({kind}) => kind);
    return (state.removed[this.#removalKey] ?? []).filter(([kind]) => kinds?.includes(kind));
  }

  /** @param {string} kind @param {number} index */
  isRemoved(kind, index) {
    return this.removed.some((one) => one[0] === kind && one[1] === index);
  }

  /** Removes a feature or puts it back. @param {string} kind @param {number} index */
  toggle(kind, index) {
    const others = this.removed.filter((one) => one[0] !== kind || one[1] !== index);
    return this.remove(this.isRemoved(kind, index) ? others : [...others, [kind, index]]);
  }

  /** Asks what the model says without these features. @param {[string, number][]} removed */
  remove(removed) {
    // The other panes in view keep theirs.
    const recent = Object.entries(state.removed).filter(([key]) => key !== this.#removalKey);
    const kept = Object.fromEntries(recent.slice(-3));
    update({removed: removed.length ? {...kept, [this.#removalKey]: removed} : kept});
    return inForeground(this.#askWithoutRemoved());
  }

  async #askWithoutRemoved() {
    this.#removal.abort();
    const [{signal}, {removed}] = [(this.#removal = new AbortController()), this];
    this.outcome = undefined;
    if (!removed.length) return;
    const outcome = await this.#request("remove", {removed}, signal).catch(() => {});
    if (!signal.aborted) this.outcome = outcome ?? {text: "The model did not answer."};
  }
}

/** A pane for each sentence and each model that reads it. @param {Datapoint[]} datapoints */
export const panesFor = (datapoints) =>
  datapoints.flatMap((datapoint) => modelsOf(datapoint).map((model) => new Pane(model, datapoint)));

/**
 * Asks the pane that is in focus, and then the others, which take its question.
 * @param {Pane[]} panes @param {Focus} focus @param {AbortSignal} signal
 * @returns {Promise<{lead: Pane, steps: Step[]}>} That pane, and the remaining requests in order.
 */
export async function askPanes(panes, focus, signal) {
  const inFocus = panes.filter((pane) => pane.datapoint.id === focus.id);
  const lead = inFocus.find((pane) => pane.model === focus.model) ?? inFocus[0] ?? panes[0];
  await lead.ask(inFocus.length ? focus : {}, signal);
  for (const pane of panes.filter((one) => one !== lead)) await pane.follow(lead, signal);
  const steps = panes.flatMap((pane) => pane.steps());
  return {lead, steps: steps.sort((one, other) => one.priority - other.priority)};
}
