// The Compare module: one question, put to every method, for each model and sentence in view.

/** @import {Example, Question, Span, Statement, Table, View} from "./types.js" */
/** @import {Pane} from "./pane.js" */
import {addSentence} from "./adding.js";
import {controls} from "./controls.js";
import {modelNotice} from "./model_notice.js";
import {html, lit} from "./lit_internals.js";
import {Module, hint, link, problem} from "./module.js";
import {ahead, keepPreparing, prepare} from "./next_sentence.js";
import {askPanes, panesFor} from "./pane.js";
import {passageLinks, sentenceView} from "./sentence_view.js";
import {inForeground, revisions} from "./server.js";
import {state, update} from "./state.js";
import {weightsTable} from "./weights_table.js";

const [PANE_GAP, MOST_EXAMPLES] = [16, 3];
const [ROOMY, SMALL_TEXT, ONE_TABLE] = [0, 1, 2];
const TOPICS = {enough: "Enough", change: "Changes it", cause: "Cause", training: "Training"};

export class Compare extends Module {
  /** @type {Pane[]} */
  panes = [];
  /** @type {Pane | undefined} The pane whose question the others follow. */
  lead;
  width = 0;
  /** It rises while the panes are taller than the window. */
  density = ROOMY;

  firstUpdated() {
    new ResizeObserver(([{contentRect}]) => {
      [this.width, this.density] = [contentRect.width, ROOMY];
      this.refresh();
    }).observe(this.find(".scroller"));
  }

  updated() {
    const {scrollHeight, clientHeight} = this.find(".scroller");
    // Someone who asks for all the columns expects to scroll. A removal floats over the tables.
    const mayScroll = state.allColumns || this.panes.some((pane) => pane.removed.length);
    if (this.density === ONE_TABLE || mayScroll || scrollHeight <= clientHeight) return;
    this.density += 1;
    this.refresh();
  }

  /** @param {Pane[]} panes @param {AbortSignal} signal */
  async load(panes, signal) {
    const {lead, steps} = await askPanes(panes, state.focus, signal);
    [this.panes, this.lead, this.density] = [panes, lead, ROOMY];
    this.refresh();
    this.updateComplete.then(() => {
      for (const word of this.shadowRoot.querySelectorAll(".word[tabindex='0']")) {
        word.scrollIntoView({block: "nearest"});
      }
    });
    for (const {run} of steps) {
      await run(signal);
      this.refresh();
    }
    ahead.isIdle = !lit.pinned && panes.every(({view}) => view?.mayPrepare);
    prepare();
  }

  /**
   * Changes part of the question, and keeps the words in focus in every sentence.
   * @param {Pane} pane @param {Question | undefined} changes
   */
  askAgain(pane, changes) {
    const places = Object.fromEntries(
      this.panes.map(({datapoint, question}) => [datapoint.id, {span: question?.span, at: question?.at}]),
    );
    const [{id}, {model}] = [pane.datapoint, pane];
    update({focus: {id, model, places, at: pane.question?.at, ...changes}});
  }

  render() {
    const {pinned, selected, models, dataset} = lit;
    const datapoints = [pinned, selected?.id === pinned?.id ? undefined : selected].filter(
      (one) => one !== undefined,
    );
    const panes = panesFor(datapoints);
    const names = panes.map(({name}) => name);
    const {focus, task, published, methods, kinds} = state;
    if (!panes.length) this.panes = [];
    const wanted = this.visible && panes.length;
    const key = [dataset, names, focus, task, published, methods, kinds, revisions];
    this.loadFor(wanted && key, (signal) => {
      keepPreparing(wanted ? panes : []);
      return wanted && inForeground(this.load(panes, signal));
    });

    const lead = this.panes.length ? this.lead : undefined;
    const columns = Math.min(this.panes.length, 2);
    const width = (this.width - PANE_GAP * (columns - 1)) / columns;
    const current = String(names) === String(this.panes.map(({name}) => name));
    return html`
      <div class="module compare" aria-busy=${this.loading}>
        ${lead && controls(lead, this.panes, (changes) => this.askAgain(lead, changes))}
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

  /** @param {Pane} pane @param {number} width */
  renderPane(pane, width) {
    const {view, model, datapoint} = pane;
    const choose = (/** @type {Span} */ span) => this.askAgain(pane, {span});
    /** @type {(kind: string, index: number) => unknown} */
    const remove = (kind, index) => pane.toggle(kind, index).finally(this.refresh);
    const mostBands = view?.tables.length === 1 && this.panes.length === 1 ? 2 : 1;
    const open = view?.tables.find(({kind}) => kind === state.openTable) ?? view?.tables[0];
    const renderTable = (/** @type {Table} */ table) => {
      const isFolded = this.density === ONE_TABLE && table !== open;
      return weightsTable(pane, table, {width, mostBands, remove, isFolded});
    };
    const role =
      datapoint.id === lit.pinned?.id ? "pinned sentence" : lit.pinned && "selected sentence";
    return html`
      <section class="pane" data-model=${model}>
        <div class="pane-top">
          ${this.panes.length > 1 ? html`<h2>${model} <span class="hint">${role}</span></h2>` : ""}
          ${modelNotice(pane)}
          ${view?.passage && passageLinks(view.passage, (at) => this.askAgain(pane, {at}))}
          ${view && sentenceView(view, choose)}
          ${datapoint.data.note ? html`<p class="hint note">${datapoint.data.note}</p>` : ""}
          ${problem(pane.error, this.retry)}
        </div>
        <div>${view && this.renderAnswer(pane, view)}</div>
        <div>
          ${view?.tables.map(renderTable)}
          ${pane.removed.length ? this.renderRemoval(pane) : ""}
        </div>
      </section>`;
  }

  /**
   * A statement, with a link that adds its edited sentence and compares it with the original.
   * @param {Pane} pane @param {Statement} statement
   */
  renderStatement(pane, {text, sentence, link: offer, examples}) {
    const add = () => {
      this.askAgain(pane, pane.question);
      this.attempt(addSentence({...sentence}, {parent: pane.datapoint, keepsQuestion: true}));
    };
    if (examples) return html`<p>${text}</p>${trainingExamples(examples)}`;
    return html`<p>${text} ${sentence && link(offer ?? "Add this sentence", add)}</p>`;
  }

  /** @param {Pane} pane @param {View} view */
  renderAnswer(pane, {headline, share, tables, causePriority, isGiven, favoured}) {
    const found = Map.groupBy(pane.statements, ({topic}) => topic);
    const awaited = [tables.length && "change", causePriority && "cause"];
    const topics = Object.entries({...TOPICS, ...(!isGiven && {change: `Gives ${favoured}`})}).filter(
      ([topic]) => found.has(topic) || (this.loading && awaited.includes(topic)),
    );
    return html`
      <div class="answer" aria-live="polite">
        <p><b class="headline">${headline}</b> <span class="hint">${share}</span></p>
        <dl>${topics.map(
          ([topic, title]) => html`
          <dt>${title}</dt>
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

  /** @param {Pane} pane */
  renderRemoval(pane) {
    return html`
      <div class="answer removal" aria-live="polite">
        ${this.renderStatement(pane, pane.outcome ?? {text: "Asking the model…"})}
        ${link("Put back", () => pane.remove([]))}
      </div>`;
  }
}

/** Each on one line, cut at both ends so that the name stays in view. @param {Example[]} examples */
function trainingExamples(examples) {
  return examples.slice(0, MOST_EXAMPLES).map(({text, span: [start, end], label}) => {
    const part = (/** @type {number[]} */ ...ends) => [...text].slice(...ends).join("");
    return html`<p class="example" title=${text}><span>&lrm;${part(0, start)}&lrm;</span
      ><b>${part(start, end)}</b><small class="label">${label}</small><span>${part(end)}</span></p>`;
  });
}

/**
 * A pane whose model lacks the label answers about its own, so there may be several.
 * @param {Pane[]} panes
 */
function legend(panes) {
  if (!panes.length) return "";
  const labels = new Set(panes.map(({view}) => view?.favoured));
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
