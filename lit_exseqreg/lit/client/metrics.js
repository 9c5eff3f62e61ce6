// The scores of each ticked model, on the dataset and on the selected sentence.

/** @import {Datapoint} from "./types.js" */
import {modelsOf} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {Module, count, hint, problem} from "./module.js";
import {post, revisions} from "./server.js";

const NO_SCORE = "No score: there is nothing to compare with gold labels.";

/** @typedef {{pred_key: string, metrics: Record<string, number | null>}} Scores */
/** @typedef {Record<string, Scores[]>} Groups */
/** @typedef {{model: string, title: string, datapoints: Datapoint[], scores?: Groups}} Section */

export class Metrics extends Module {
  /** @type {Section[]} */
  sections = [];
  /** @type {Record<string, Groups>} */
  known = {};

  /** @param {Section[]} sections @param {AbortSignal} signal */
  async load(sections, signal) {
    this.sections = sections;
    // The sentence first, which is quick.
    for (const section of sections.toReversed()) {
      const {model, datapoints} = section;
      const [{id}, types] = [datapoints[0], revisions[model]?.types];
      const key = JSON.stringify([lit.dataset, model, datapoints.length, id, types]);
      this.refresh();
      section.scores = this.known[key] ??= await post("get_metrics", {model}, datapoints, {signal});
    }
  }

  render() {
    const {selected, models, dataset} = lit;
    const own = lit.datapoints.filter(({meta}) => !meta.added);
    /** @type {(title: string, datapoints: Datapoint[], models: string[]) => Section[]} */
    const sectionsOf = (title, datapoints, models) =>
      models.map((model) => ({model, title, datapoints}));
    const sections = [
      ...(own.length ? sectionsOf(`${dataset}, ${count(own.length)} texts`, own, models) : []),
      ...(selected ? sectionsOf("the selected sentence", [selected], modelsOf(selected)) : []),
    ];
    this.loadFor(this.visible && [dataset, sections.map(({model}) => model), selected?.id], (signal) =>
      this.load(this.visible ? sections : [], signal),
    );
    return html`
      <div class="module metrics" aria-busy=${this.loading}><div class="scroller">
        ${problem(this.error, this.retry)}
        ${this.sections.map(({model, title, scores}) => {
          const groups = Object.entries(scores ?? {}).filter(([, rows]) => rows.length);
          return html`
            <section data-model=${model}>
              <h2>${model} <span class="hint">on ${title}</span></h2>
              ${groups.map(([group, rows]) => scoreTables(group, rows))}
              ${groups.length ? "" : hint(scores ? NO_SCORE : "Tagging…")}
            </section>`;
        })}
      </div></div>`;
  }
}

/**
 * Rows that have the same metrics share a table, which keeps each one narrow.
 * @param {string} group @param {Scores[]} rows
 */
function scoreTables(group, rows) {
  const tables = [...Map.groupBy(rows, ({metrics}) => String(Object.keys(metrics))).values()];
  return tables.map((alike) => {
    const names = Object.keys(alike[0].metrics);
    if (!names.length) return alike.map(({pred_key: remark}) => hint(remark));
    return html`
      <table class="scores">
        <tr><td></td>${names.map(
          (name) => html`
          <th scope="col" title=${lit.describeMetric(group, name) ?? ""}>${name.replaceAll("_", " ")}</th>`,
        )}
        </tr>
        ${alike.map(
          ({pred_key: name, metrics}) => html`
          <tr>
            <th scope="row">${name === "predicted" ? "overall" : name}</th>
            ${names.map((one) => html`<td>${metrics[one]?.toFixed(3)}</td>`)}
          </tr>`,
        )}
      </table>`;
  });
}
