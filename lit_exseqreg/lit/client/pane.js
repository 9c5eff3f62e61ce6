// What the server has said so far about one model and one sentence.

import {call, cachedCall, inForeground} from "./server.js";
import {state} from "./state.js";

/** Whether a method or a kind of feature is on: by the user's choice, or else by default. */
export const isOn = (choices, {name, on}) => choices[name] ?? on;

export class Pane {
  /** The weights, or an `{error}`, by kind of feature and then by method. */
  rows = {};
  /** The `[kind, index]` of each feature that the user has removed. */
  removed = [];

  constructor(model, datapoint) {
    Object.assign(this, {model, datapoint, name: `${model} ${datapoint.id}`});
  }

  /** The question with all its defaults filled in. */
  get question() {
    return this.view?.question;
  }

  get methods() {
    return this.view.methods.filter((method) => isOn(state.methods, method));
  }

  /** Gets the sentence, its entities and the features. What is left out takes its default. */
  async ask({span, label, contrast, like}, signal) {
    const {task, published, kinds} = state;
    const question = {span, label, contrast, task, published};
    try {
      this.view = await cachedCall("ask", this.model, this.datapoint, {question, like, kinds}, signal);
    } catch (error) {
      signal.throwIfAborted();
      this.error = error.message;
    }
  }

  /** Asks the leading pane's question, of the same words or those that took their place. */
  follow({view, question}, signal) {
    const like = view?.region && {text: view.text, span: question.span};
    return this.ask({...question, span: state.focus.spans?.[this.datapoint.id], like}, signal);
  }

  /** The requests that fill the pane. Those with a lower `priority` are made first. */
  steps() {
    if (!this.view?.region) return [];
    const {question, view} = this;
    const step = (priority, action, options, keep) => ({
      priority,
      run: (signal) =>
        cachedCall(action, this.model, this.datapoint, {question, ...options}, signal).then(
          keep,
          (error) => {
            signal.throwIfAborted();
            keep({error: error.message});
          },
        ),
    });
    // The plain answer comes from one of the methods, which therefore runs even when it is hidden.
    const needed = view.methods.filter((method) => method.answers || this.methods.includes(method));
    const steps = view.tables.flatMap(({kind, methods}) =>
      needed
        .filter(({name}) => methods.includes(name))
        .map(({name, priority}) =>
          step(priority, "weights", {kind, method: name}, (row) => {
            (this.rows[kind] ??= {})[name] = row;
          }),
        ),
    );
    if (view.causePriority) {
      steps.push(
        step(view.causePriority, "cause", {}, ({error, ...cause}) => {
          this.cause = {topic: "cause", text: error, ...cause};
        }),
      );
    }
    return steps;
  }

  /** The answer in plain words, as far as it has arrived. Later tables add only what they found. */
  get statements() {
    const [first = [], ...others] = this.view.tables.map(({kind}) =>
      Object.values(this.rows[kind] ?? {}).flatMap((row) => row.statements ?? []),
    );
    const changes = others.flat().filter(({topic, found}) => topic === "change" && found);
    const kept = first.filter(({topic, found}) => found || topic !== "change" || !changes.length);
    const distinct = new Map([...kept, ...changes].map((one) => [one.text, one]));
    return [...distinct.values(), this.cause].filter(Boolean);
  }

  isRemoved(kind, index) {
    return this.removed.some((one) => one[0] === kind && one[1] === index);
  }

  restore() {
    this.removal?.abort();
    [this.removed, this.outcome] = [[], null];
  }

  /** Removes a feature or puts it back, and asks what the model then says. */
  async toggle(kind, index) {
    const others = this.removed.filter((one) => one[0] !== kind || one[1] !== index);
    const removed = this.isRemoved(kind, index) ? others : [...others, [kind, index]];
    this.restore();
    this.removed = removed;
    if (!removed.length) return;
    const {signal} = (this.removal = new AbortController());
    const options = {question: this.question, removed};
    const outcome = await inForeground(
      call("remove", this.model, [this.datapoint], options, signal),
    ).catch((error) => ({text: error.message}));
    if (!signal.aborted) this.outcome = outcome;
  }
}
