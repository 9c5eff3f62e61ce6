// The corpus report of a ticked model, whose examples open in Compare.

import {html, lit} from "./lit_internals.js";
import {Module, dropdown, hint, named, problem} from "./module.js";
import {call} from "./server.js";
import {update} from "./state.js";

const EXAMPLE_STYLE = `.open {
  padding: 0; border: 0; background: none; color: #1558c0; font: inherit; font-size: 12px;
  text-decoration: underline; cursor: pointer;
}`;

export class Report extends Module {
  /** The address of each finished report, by dataset and model. */
  pages = {};

  get model() {
    return lit.models.includes(this.preferredModel) ? this.preferredModel : lit.models[0];
  }

  /** Makes each example in the loaded report, and each that it makes later, open in Compare. */
  connect({target: {contentDocument: page}}) {
    const style = Object.assign(page.createElement("style"), {textContent: EXAMPLE_STYLE});
    page.head.append(style);
    const addButtons = () => {
      for (const example of page.querySelectorAll("[data-sentence]:not(:has(.open))")) {
        const onclick = () => {
          example.closest("dialog")?.close();
          this.open(example.dataset);
        };
        example.append(
          " ",
          Object.assign(page.createElement("button"), {
            className: "open",
            textContent: "Open in Compare",
            onclick,
          }),
        );
      }
    };
    addButtons();
    new MutationObserver(addButtons).observe(page.body, {childList: true, subtree: true});
  }

  open({sentence, start, end}) {
    const {id} = lit.datapoints[sentence];
    const span = start ? [Number(start), Number(end)] : undefined;
    lit.pin(null);
    update({task: "entities", focus: {id, model: this.model, span}});
    lit.select(id);
    lit.showTab("left", "Compare");
  }

  render() {
    const {model} = this;
    const key = JSON.stringify([lit.dataset, model]);
    const wanted = this.visible && model && !this.pages[key];
    this.loadFor(wanted && key, async (signal) => {
      if (!wanted) return;
      const page = await call("report", model, [], {title: `${model} on ${lit.dataset}`}, signal);
      this.pages[key] = URL.createObjectURL(new Blob([page], {type: "text/html;charset=utf-8"}));
    });
    const frame = html`<iframe title="Report" @load=${this.connect} src=${this.pages[key]}></iframe>`;
    const choice = dropdown(
      "Report of",
      "Whose report to show.",
      named(lit.models),
      model,
      (name) => {
        this.preferredModel = name;
        this.refresh();
      },
    );
    return html`
      <div class="module report" aria-busy=${this.loading}>
        ${lit.models.length > 1 ? html`<div class="controls">${choice}</div>` : ""}
        ${problem(this.error)}
        ${wanted && !this.error ? hint(`Studying ${model}. This can take a minute…`) : ""}
        ${this.pages[key] ? frame : ""}
      </div>`;
  }
}
