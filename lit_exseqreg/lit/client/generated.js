// New sentences that the generators make from the selected one, for each model that reads it.

/** @import {Data, Datapoint} from "./types.js" */
import {addSentence} from "./adding.js";
import {modelsOf} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {Module, hint, link, problem, textOf} from "./module.js";
import {cachedCall, messageOf} from "./server.js";

/** @typedef {{name: string, description: string, model: string, made?: Data[], reason?: string}} Group */

export class Generated extends Module {
  /** @type {Group[]} */
  groups = [];
  /** @type {Datapoint | undefined} */
  parent;

  /** @param {Group[]} groups @param {Datapoint} datapoint @param {AbortSignal} signal */
  async load(groups, datapoint, signal) {
    this.groups = groups;
    this.refresh();
    for (const group of groups) {
      try {
        const options = {generator: group.name};
        group.made = await cachedCall("generate", group.model, datapoint, options, signal);
      } catch (error) {
        signal.throwIfAborted();
        group.reason = messageOf(error);
      }
      this.refresh();
    }
  }

  /** @param {Data} data @param {Datapoint | undefined} parent */
  add(data, parent) {
    // The list stays that of the parent, so that its other sentences can be added too.
    this.parent = parent;
    this.attempt(addSentence(data, {parent}));
  }

  render() {
    const {selected, pinned, dataset} = lit;
    const source = pinned && pinned.id === this.parent?.id ? pinned : selected;
    const models = source ? modelsOf(source) : lit.models;
    const groups = models.flatMap((model) =>
      lit.generatorsFor(model).map((one) => ({...one, model})),
    );
    const wanted = this.visible && source;
    this.loadFor(wanted && [dataset, wanted.id, models], (signal) =>
      wanted ? this.load(groups, wanted, signal) : (this.groups = []),
    );
    return html`
      <div class="module generated" aria-busy=${this.loading}><div class="scroller">
        ${source ? "" : hint("Choose a sentence first.")}
        ${groups.length ? "" : hint("No generator works with the ticked models.")}
        ${problem(this.error)}
        ${this.groups.map(
          ({name, description, model, made, reason}) => html`
          <section data-model=${model}>
            <h2>${name} <span class="hint">for ${model}</span></h2>
            <p class="hint">${description}</p>
            ${reason ? html`<p>${reason} ${link("Try again", this.retry)}</p>` : ""}
            ${made || reason ? "" : hint("Searching…")}
            <ul>${made?.map(
              (data) => html`
              <li>
                <p dir="auto">${textOf({data})}</p>
                <p class="hint">${data.note}</p>
                <button @click=${() => this.add(data, source)}>Add and compare</button>
              </li>`,
            )}
            </ul>
          </section>`,
        )}
      </div></div>`;
  }
}
