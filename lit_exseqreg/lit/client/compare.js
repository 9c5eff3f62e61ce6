// The Compare module: one question, put to every method, for each model and sentence in view.

import {controls} from "./controls.js";
import {languageOf, languages, modelFor, suits} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {Module, addSentence, hint, problem} from "./module.js";
import {Pane} from "./pane.js";
import {sentenceView} from "./sentence_view.js";
import {inForeground} from "./server.js";
import {state, update} from "./state.js";
import {weightsTable} from "./weights_table.js";

const PANE_GAP = 16;
const [ROOMY, SMALL_TEXT, ONE_TABLE] = [0, 1, 2];
const TOPICS = {enough: "Enough", change: "Changes it", cause: "Cause"};
const languageName = (code) => new Intl.DisplayNames("en", {type: "language"}).of(code);

export class Compare extends Module {
  panes = [];
  width = 0;
  /** It rises while the panes are taller than the window. */
  density = ROOMY;

  firstUpdated() {
    new ResizeObserver(([{contentRect}]) => {
      [this.width, this.density] = [contentRect.width, ROOMY];
      this.refresh();
    }).observe(this.shadowRoot.querySelector(".scroller"));
  }

  updated() {
    const {scrollHeight, clientHeight} = this.shadowRoot.querySelector(".scroller");
    // Someone who asks for all the columns expects to scroll. A removal floats over the tables.
    const mayScroll = state.allColumns || this.panes.some((pane) => pane.removed.length);
    if (this.density === ONE_TABLE || mayScroll || scrollHeight <= clientHeight) return;
    this.density += 1;
    this.refresh();
  }

  /** Asks the leading pane first, as the others take its question. */
  async load(panes, signal) {
    const {focus} = state;
    const inFocus = panes.filter((pane) => pane.datapoint.id === focus.id);
    const lead = inFocus.find((pane) => pane.model === focus.model) ?? inFocus[0] ?? panes[0];
    await lead.ask(inFocus.length ? focus : {}, signal);
    for (const pane of panes.filter((one) => one !== lead)) await pane.follow(lead, signal);
    [this.panes, this.lead, this.density] = [panes, lead, ROOMY];
    this.refresh();
    this.updateComplete.then(() => {
      for (const word of this.shadowRoot.querySelectorAll(".word[tabindex='0']")) {
        word.scrollIntoView({block: "nearest"});
      }
    });
    const steps = panes.flatMap((pane) => pane.steps()).sort((one, other) => one.priority - other.priority);
    for (const {run} of steps) {
      await run(signal);
      this.refresh();
    }
  }

  /** Changes part of the question, and keeps the words in focus in every sentence. */
  askAgain(pane, changes) {
    const spans = Object.fromEntries(
      this.panes.map((one) => [one.datapoint.id, one.question?.span]),
    );
    update({focus: {id: pane.datapoint.id, model: pane.model, spans, ...changes}});
  }

  render() {
    const datapoints = [lit.pinned, lit.selected]
      .filter(Boolean)
      .filter((one, at, all) => all.findIndex(({id}) => id === one.id) === at);
    const {models, dataset} = lit;
    const {focus, task, published, methods, kinds} = state;
    const key = [
      dataset,
      datapoints.map(({id}) => id),
      models,
      focus,
      task,
      published,
      methods,
      kinds,
    ];
    const panes = datapoints.flatMap((datapoint) =>
      models.map((model) => new Pane(model, datapoint)),
    );
    if (!panes.length) this.panes = [];
    const wanted = this.visible && panes.length;
    this.loadFor(wanted && key, (signal) => wanted && inForeground(this.load(panes, signal)));

    const askLead = (changes) => this.askAgain(this.lead, changes);
    const columns = Math.min(this.panes.length, 2);
    const width = (this.width - PANE_GAP * (columns - 1)) / columns;
    const current =
      String(panes.map((pane) => pane.name)) === String(this.panes.map((pane) => pane.name));
    return html`
      <div class="module compare" aria-busy=${this.loading}>
        ${this.panes.length ? controls(this.lead, this.panes, askLead) : ""}
        ${problem(this.error)}
        ${models.length ? "" : hint("Tick a model in the top bar.")}
        ${datapoints.length ? "" : hint("Choose a sentence on the right, or type your own.")}
        <div class="scroller panes ${current ? "" : "stale"}" style="--columns: ${columns || 1}"
          ?data-small=${columns > 1 || this.density >= SMALL_TEXT}>
          ${this.panes.map((pane) => this.renderPane(pane, width))}
        </div>
        ${legend(this.panes.filter((pane) => pane.view?.region))}
      </div>`;
  }

  renderPane(pane, width) {
    const {view, model, datapoint} = pane;
    const choose = (span) => this.askAgain(pane, {span});
    const remove = (kind, index) => {
      pane.toggle(kind, index).finally(this.refresh);
      this.refresh();
    };
    const mostBands = view?.tables.length === 1 && this.panes.length === 1 ? 2 : 1;
    const open = view?.tables.find(({kind}) => kind === state.openTable) ?? view?.tables[0];
    const renderTable = (table) => {
      const isFolded = this.density === ONE_TABLE && table !== open;
      return weightsTable(pane, table, {width, mostBands, remove, isFolded});
    };
    const role =
      datapoint.id === lit.pinned?.id ? "pinned sentence" : lit.pinned && "selected sentence";
    return html`
      <section class="pane" data-model=${model}>
        <div class="pane-top">
          ${this.panes.length > 1 ? html`<h2>${model} <span class="hint">${role}</span></h2>` : ""}
          ${languageNotice(pane)}
          ${view ? sentenceView(view, choose) : ""}
          ${datapoint.data.note ? html`<p class="hint note">${datapoint.data.note}</p>` : ""}
          ${problem(pane.error)}
        </div>
        <div>${view ? this.renderAnswer(pane) : ""}</div>
        <div>
          ${view?.tables.map(renderTable)}
          ${pane.removed.length ? this.renderRemoval(pane) : ""}
        </div>
      </section>`;
  }

  /** A statement, with a link that adds its edited sentence and compares it with the original. */
  renderStatement(pane, {text, sentence, link}) {
    const add = () => {
      this.askAgain(pane, pane.question);
      addSentence(sentence, {parent: pane.datapoint, pin: true}).catch((error) => {
        this.error = error.message;
        this.refresh();
      });
    };
    return html`
      <p>${text}
        ${sentence && html`<button class="link" @click=${add}>${link ?? "Add this sentence"}</button>`}
      </p>`;
  }

  renderAnswer(pane) {
    const {headline, share, tables, causePriority} = pane.view;
    const found = Map.groupBy(pane.statements, ({topic}) => topic);
    const awaited = {change: tables.length > 0, cause: Boolean(causePriority)};
    const topics = Object.keys(TOPICS).filter(
      (one) => found.has(one) || (this.loading && awaited[one]),
    );
    return html`
      <div class="answer" aria-live="polite">
        <p><b class="headline">${headline}</b> <span class="hint">${share}</span></p>
        <dl>${topics.map(
          (topic) => html`
          <dt>${TOPICS[topic]}</dt>
          <dd data-topic=${topic}>
            ${
              found.get(topic)?.map((one) => this.renderStatement(pane, one)) ??
              html`<span class="hint">Running experiments…</span>`
            }
          </dd>`,
        )}
        </dl>
      </div>`;
  }

  renderRemoval(pane) {
    const restore = () => {
      pane.restore();
      this.refresh();
    };
    return html`
      <div class="answer removal" aria-live="polite">
        ${this.renderStatement(pane, pane.outcome ?? {text: "Asking the model…"})}
        <button class="link" @click=${restore}>Put back</button>
      </div>`;
  }
}

function languageNotice({model, datapoint}) {
  const language = languageOf(datapoint);
  if (suits(model, language)) {
    return state.chosenModels && datapoint.meta.language
      ? html`
      <p class="hint">This looks like ${languageName(language)}, so ${model} reads it.</p>`
      : "";
  }
  const better = modelFor(language, model);
  const use = () => lit.use({models: [better]});
  return html`
    <p class="problem">
      This text does not look like ${languageName(languages.models[model])}, which ${model} was trained on.
      ${lit.models.includes(better) ? "" : html`<button class="link" @click=${use}>Use ${better}</button>`}
    </p>`;
}

/** A pane whose model lacks the label answers about its own, so there may be several. */
function legend(panes) {
  if (!panes.length) return "";
  const labels = new Set(panes.map(({view}) => view.favoured));
  const hasUnsigned = panes.some((pane) => pane.methods.some(({signed}) => !signed));
  return html`
    <p class="legend">
      <span class="supports">+ supports ${[...labels].join(" | ")}</span>
      <span class="opposes">− opposes it</span>
      ${hasUnsigned ? html`<span class="unsigned">strength only</span>` : ""}
      <span class="hint">
        ${state.published ? "As published, EXSEQREG's order holds but its signs may not." : ""}
        Each row's strongest is 1. Point at a cell for its weight. Click a feature to remove it.
      </span>
    </p>`;
}
