// What our modules share: styles, rendering on each change of state, loading, and small controls.

/** @import {Choice, Data} from "./types.js" */
import {LitElement, html, lit} from "./lit_internals.js";
import {messageOf} from "./server.js";
import {listeners} from "./state.js";

const styles = new CSSStyleSheet();
addEventListener("load", () => {
  const {sheet} = /** @type {HTMLLinkElement} */ (document.getElementById("module-styles"));
  styles.replaceSync(Array.from(sheet?.cssRules ?? [], (rule) => rule.cssText).join("\n"));
});

export class Module extends LitElement {
  /** Whether the module's tab is the one in view. */
  visible = false;
  loading = false;
  error = "";
  /** @type {string | undefined} */
  #key;
  #controller = new AbortController();

  refresh = () => this.requestUpdate();

  /** Has `loadFor` start again. What has been answered is not asked for twice. */
  retry = () => {
    this.#key = undefined;
    this.refresh();
  };

  connectedCallback() {
    super.connectedCallback();
    this.shadowRoot.adoptedStyleSheets = [styles];
    listeners.add(this.refresh);
  }

  /** The module's first element that matches. @param {string} selector */
  find(selector) {
    return /** @type {HTMLElement} */ (this.shadowRoot.querySelector(selector));
  }

  /**
   * Starts `load` unless it last ran for the same `key`, and abandons the earlier run. A failure
   * is kept in `this.error`.
   * @param {unknown} key
   * @param {(signal: AbortSignal) => unknown} load
   */
  loadFor(key, load) {
    if (this.#key === JSON.stringify([key])) return;
    this.#key = JSON.stringify([key]);
    this.#controller.abort();
    const {signal} = (this.#controller = new AbortController());
    this.error = "";
    this.loading = true;
    // Outside the render that called this, so that what it reads does not trigger renders.
    Promise.resolve(signal)
      .then(load)
      .catch((error) => {
        if (!signal.aborted) this.error = messageOf(error);
      })
      .finally(() => {
        if (!signal.aborted) this.loading = false;
        this.refresh();
      });
  }

  /** Shows why an action of the user's failed, if it does. @param {Promise<unknown>} action */
  async attempt(action) {
    this.error = await action.then(() => "", messageOf);
    this.refresh();
  }
}

/** @type {(text: string, onClick: () => void) => unknown} */
export const link = (text, onClick) => html`<button class="link" @click=${onClick}>${text}</button>`;

/** @type {(message: string | undefined, retry?: () => void) => unknown} */
export const problem = (message, retry) =>
  message && html`<p class="problem" role="alert">${message} ${retry && link("Try again", retry)}</p>`;

/** @param {string} text */
export const hint = (text) => html`<p class="hint">${text}</p>`;

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {{data: Data}} datapoint */
export const textOf = ({data}) =>
  lit.textFields
    .map(({name, isList}) => (isList ? (data[name] ?? []).join(" ") : data[name]))
    .join(" ");

/** @type {Record<string, HTMLSelectElement>} */
const dropdowns = {};

/**
 * A dropdown that is left alone until its choices change, so that a render does not close its list.
 * @param {string} name Its accessible name, which must be unique.
 * @param {string} help
 * @param {Choice[]} choices
 * @param {string | undefined} chosen
 * @param {(value: string) => void} onChange
 */
export function dropdown(name, help, choices, chosen, onChange) {
  const select = (dropdowns[name] ??= document.createElement("select"));
  const shown = JSON.stringify([choices, chosen]);
  if (select.dataset.shown !== shown) {
    select.replaceChildren(...choices.map(({value, title}) => new Option(title, value)));
    Object.assign(select, {value: chosen, ariaLabel: name, title: help});
    select.dataset.shown = shown;
  }
  select.onchange = () => onChange(select.value);
  return select;
}

/** @param {string[]} names */
export const named = (names) => names.map((name) => ({value: name, title: name}));
