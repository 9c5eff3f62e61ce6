// The corpus report of a ticked model, whose examples open in Compare.

/** @import {Finding, Span} from "./types.js" */
import {html, lit} from "./lit_internals.js";
import {Module, dropdown, hint, named, problem} from "./module.js";
import {call} from "./server.js";
import {markForBack, update} from "./state.js";

const EXAMPLE_STYLE = `.open {
  padding: 0; border: 0; background: none; color: #1558c0; font: inherit; font-size: 12px;
  text-decoration: underline; cursor: pointer;
}`;

/** @typedef {[number, number][]} Places For each of a report's sentences, its row and offset. */

/** @type {Map<string, {address: string, places: Places, findings: Finding[]}>} By dataset and model. */
const reports = new Map();
const keyOf = (/** @type {string} */ model) => JSON.stringify([lit.dataset, model]);

/** The model's report on the dataset, if it has been made. @param {string} model */
export const reportOf = (model) => reports.get(keyOf(model));

/**
 * The dataset's row that holds one of the report's sentences, and where a span is in it.
 * @type {(places: Places, sentence: number, span: Span | null) => [number, Span | null]}
 */
function locate(places, sentence, span) {
  const [row, offset] = places[sentence];
  return [row, span && [span[0] + offset, span[1] + offset]];
}

/** @param {string} model @param {AbortSignal} signal */
export async function makeReport(model, signal) {
  const [key, title] = [keyOf(model), `${model} on ${lit.dataset}`];
  /** @type {{page: string, places: Places, findings: Finding[]}} */
  const {page, places, findings} = await call("report", model, [], {title}, signal);
  const address = URL.createObjectURL(new Blob([page], {type: "text/html;charset=utf-8"}));
  for (const finding of findings) {
    const located = Object.entries(finding.spans).map(([at, span]) => locate(places, +at, span));
    finding.spans = Object.fromEntries(located.reverse());
  }
  if (!reports.has(key)) reports.set(key, {address, places, findings});
  update();
}

export class Report extends Module {
  preferredModel = "";

  get model() {
    return lit.models.includes(this.preferredModel) ? this.preferredModel : lit.models[0];
  }

  /**
   * Makes each example in the loaded report, and each that it makes later, open in Compare.
   * @param {{target: {contentDocument: Document}}} event
   */
  connect({target: {contentDocument: page}}) {
    const style = Object.assign(page.createElement("style"), {textContent: EXAMPLE_STYLE});
    page.head.append(style);
    const addButtons = () => {
      /** @type {NodeListOf<HTMLElement>} */
      const examples = page.querySelectorAll("[data-sentence]:not(:has(.open))");
      for (const example of examples) {
        const onclick = () => {
          example.closest("dialog")?.close();
          this.open(example.dataset);
        };
        const look = {className: "open", textContent: "Open in Compare"};
        example.append(" ", Object.assign(page.createElement("button"), look, {onclick}));
      }
    };
    addButtons();
    new MutationObserver(addButtons).observe(page.body, {childList: true, subtree: true});
  }

  /** @param {DOMStringMap} example */
  open({sentence, start, end}) {
    const places = reportOf(this.model)?.places ?? [];
    const [row, span] = locate(places, Number(sentence), start ? [+start, Number(end)] : null);
    const {id} = lit.datapoints[row];
    markForBack();
    lit.pin(undefined);
    update({task: "entities", focus: {id, model: this.model, span}});
    lit.select(id);
    lit.showTab("left", "Compare");
  }

  render() {
    const {model} = this;
    const report = reportOf(model);
    const wanted = this.visible && model && !report;
    this.loadFor(wanted && keyOf(model), (signal) => wanted && makeReport(model, signal));
    const choose = (/** @type {string} */ name) => {
      this.preferredModel = name;
      this.refresh();
    };
    const choice = dropdown("Report of", "Whose report to show.", named(lit.models), model, choose);
    return html`
      <div class="module report" aria-busy=${this.loading}>
        ${lit.models.length > 1 ? html`<div class="controls">${choice}</div>` : ""}
        ${problem(this.error, this.retry)}
        ${wanted && !this.error ? hint(`Studying ${model}. This can take a minute…`) : ""}
        ${report && html`<iframe title="Report" @load=${this.connect} src=${report.address}></iframe>`}
      </div>`;
  }
}
