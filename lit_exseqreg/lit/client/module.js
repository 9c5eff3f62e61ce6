// What our modules share: styles, rendering on each change of state, and adding sentences.

import {LitElement, html, lit} from "./lit_internals.js";
import {call, post} from "./server.js";
import {listeners} from "./state.js";

const styles = new CSSStyleSheet();
addEventListener("load", () => {
  const {cssRules} = document.getElementById("module-styles").sheet;
  styles.replaceSync(Array.from(cssRules, (rule) => rule.cssText).join("\n"));
});

export class Module extends LitElement {
  refresh = () => this.requestUpdate();

  connectedCallback() {
    super.connectedCallback();
    this.shadowRoot.adoptedStyleSheets = [styles];
    listeners.add(this.refresh);
  }

  /**
   * Starts `load(signal)` unless it last ran for the same `key`, and abandons the earlier run.
   * A failure is kept in `this.error`.
   */
  loadFor(key, load) {
    if (this.key === JSON.stringify(key)) return;
    this.key = JSON.stringify(key);
    this.controller?.abort();
    const {signal} = (this.controller = new AbortController());
    this.error = null;
    this.loading = true;
    // Outside the render that called this, so that what it reads does not trigger renders.
    Promise.resolve(signal)
      .then(load)
      .catch((error) => {
        if (!signal.aborted) this.error = error.message;
      })
      .finally(() => {
        if (!signal.aborted) this.loading = false;
        this.refresh();
      });
  }
}

export const problem = (message) => message && html`<p class="problem" role="alert">${message}</p>`;

export const hint = (text) => html`<p class="hint">${text}</p>`;

export const count = (number) => number.toLocaleString("en");

export const textOf = ({data}) =>
  lit.textFields
    .map(({name, isList}) => (isList ? (data[name] ?? []).join(" ") : data[name]))
    .join(" ");

const dropdowns = {};

/**
 * A dropdown of `{value, title}` choices. `name` is its accessible name, and is unique. It is left
 * alone until its choices change, so that a render does not disturb its open list.
 */
export function dropdown(name, help, choices, chosen, onChange) {
  const select = (dropdowns[name] ??= document.createElement("select"));
  const shown = JSON.stringify([choices, chosen]);
  if (select.shown !== shown) {
    select.replaceChildren(...choices.map(({value, title}) => new Option(title, value)));
    Object.assign(select, {shown, value: chosen, ariaLabel: name, title: help});
  }
  select.onchange = () => onChange(select.value);
  return select;
}

export const named = (names) => names.map((name) => ({value: name, title: name}));

/** Adds a sentence to the dataset and selects it. With `pin`, its parent is shown beside it. */
export async function addSentence(data, {parent, pin = false} = {}) {
  const empty = lit.emptyDatapoint();
  const draft = {...empty, data: {...empty.data, ...data, _id: "", _meta: empty.meta}};
  const [added] = await post("annotate_new_data", {}, [draft]);
  const [model] = lit.models;
  const language = (await call("language", model, [added])) ?? parent?.meta.language;
  added.meta = {added: true, parentId: parent?.id, language};
  lit.add([added]);
  if (pin && parent) lit.pin(parent.id);
  lit.select(added.id);
}
