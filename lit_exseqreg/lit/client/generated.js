// New sentences that the generators make from the selected one, for each ticked model.

import {html, lit} from "./lit_internals.js";
import {Module, addSentence, hint, problem, textOf} from "./module.js";
import {call} from "./server.js";

export class Generated extends Module {
  groups = [];

  async load(groups, datapoint, signal) {
    this.groups = groups;
    this.refresh();
    for (const group of groups) {
      try {
        group.made = await call(
          "generate",
          group.model,
          [datapoint],
          {generator: group.name},
          signal,
        );
      } catch (error) {
        signal.throwIfAborted();
        group.reason = error.message;
      }
      this.refresh();
    }
  }

  async add(data, parent) {
    // The list stays that of the parent, so that its other sentences can be added too.
    this.parent = parent;
    await addSentence(data, {parent, pin: true}).catch((error) => {
      this.error = error.message;
    });
    this.refresh();
  }

  render() {
    const {selected, pinned, models, dataset} = lit;
    const source = pinned && pinned.id === this.parent?.id ? pinned : selected;
    const groups = models.flatMap((model) =>
      lit.generatorsFor(model).map((one) => ({...one, model})),
    );
    const wanted = this.visible && source;
    this.loadFor(wanted && [dataset, source.id, models], (signal) =>
      this.load(wanted ? groups : [], source, signal),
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
            ${made || reason ? html`<p>${reason}</p>` : hint("Searching…")}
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
