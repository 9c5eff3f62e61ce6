// The table of sentences, with the model's predictions and filters by kind of mistake.

import {modelFor, withSuitedModels} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {Module, count, dropdown, hint, named, problem, textOf} from "./module.js";
import {call, whenIdle} from "./server.js";
import {state, update} from "./state.js";

const KINDS = {
  type: ["Wrong type", "The right words, with another label than the gold one."],
  missed: ["Missed", "A gold entity where the model finds none."],
  boundary: ["Boundary", "An entity that overlaps a gold one, but starts or ends elsewhere."],
  spurious: ["Spurious", "An entity where the gold labels have none."],
};
const FILTERS = {
  all: ["All", "Every sentence."],
  mistakes: ["With mistakes", "Sentences where the model differs from the gold labels."],
  ...KINDS,
};
const PAGE_ROWS = 60;
// Slices grow while they are quick, so that a slow model's first rows come soon and clicks get in.
const [FIRST_SLICE, LARGEST_SLICE, SLICE_MILLISECONDS] = [8, 256, 150];
const [OPENING_CANDIDATES, OPENING_MILLISECONDS, OPENING_CHARACTERS] = [200, 1200, 70];

/** Ignores case, accents, the dot of İ, and the shape of apostrophes. */
const plain = (text) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replaceAll("ı", "i")
    .replace(/[’‘ʼ]/g, "'");

/** A wrong type in a short sentence teaches the most. */
function instructiveness({text, predicted, mistakes}) {
  const interest = mistakes.some(({kind}) => kind === "type")
    ? 3
    : mistakes.length
      ? 2
      : predicted.length
        ? 1
        : -9;
  return interest - Math.abs(text.length - OPENING_CHARACTERS) / OPENING_CHARACTERS;
}

export class Sentences extends Module {
  firstRow = 0;
  shownRows = PAGE_ROWS;
  /** Each sentence's predictions and mistakes: a Map by id, for each dataset and model. */
  tagged = {};
  plainTexts = new WeakMap();

  get model() {
    const models = state.chosenModels ?? lit.models;
    return models.includes(this.preferredModel) ? this.preferredModel : models[0];
  }

  get results() {
    return (this.tagged[JSON.stringify([lit.dataset, this.model])] ??= new Map());
  }

  async tagAll(signal) {
    const {model, results} = this;
    const started = performance.now();
    const waiting = lit.datapoints.filter(({id}) => !results.has(id));
    const tag = async (slice, tagger) => {
      const {rows, note} = await call("tag", tagger, slice, {}, signal);
      if (tagger === model) results.note = note;
      slice.forEach(({id}, at) => results.set(id, rows[at]));
      this.refresh();
    };
    for (const one of waiting.filter(({meta}) => meta.added)) {
      await whenIdle();
      await tag([one], modelFor(one.meta.language, model));
    }
    const rest = waiting.filter(({meta}) => !meta.added);
    let opened = Boolean(lit.selected);
    for (let size = FIRST_SLICE; rest.length || !opened;) {
      if (
        !opened &&
        (!rest.length ||
          results.size >= OPENING_CANDIDATES ||
          (results.size && performance.now() - started > OPENING_MILLISECONDS))
      ) {
        opened = true;
        if (!lit.selected) this.open(results);
        await new Promise(setTimeout);
        continue;
      }
      await whenIdle();
      const before = performance.now();
      await tag(rest.splice(0, size), model);
      const quick = performance.now() - before < SLICE_MILLISECONDS;
      size = quick ? Math.min(2 * size, LARGEST_SLICE) : Math.ceil(size * 0.75);
    }
  }

  open(results) {
    const [best] = [...results].sort(
      (one, other) => instructiveness(other[1]) - instructiveness(one[1]),
    );
    if (best) lit.select(best[0]);
  }

  /** Opens a sentence, at a mistake of the kind that is filtered for. */
  choose(datapoint) {
    const mistake = this.results
      .get(datapoint.id)
      ?.mistakes.find(({kind}) => kind === state.filter);
    if (!lit.pinned)
      update({focus: mistake ? {id: datapoint.id, model: this.model, span: mistake.span} : {}});
    lit.select(datapoint.id);
  }

  matching(results) {
    const wanted = plain(state.search.trim());
    const searched = (one) => {
      if (!this.plainTexts.has(one))
        this.plainTexts.set(one, plain(`${textOf(one)} ${one.data.note ?? ""}`));
      return this.plainTexts.get(one).includes(wanted);
    };
    const found = wanted ? lit.datapoints.filter(searched) : lit.datapoints;
    const having = (test) => found.filter(({id}) => results.get(id)?.mistakes.some(test));
    return {
      all: [
        ...found.filter(({meta}) => meta.added).reverse(),
        ...found.filter(({meta}) => !meta.added),
      ],
      mistakes: having(() => true),
      ...Object.fromEntries(
        Object.keys(KINDS).map((name) => [name, having(({kind}) => kind === name)]),
      ),
    };
  }

  /** Changes the search or the filter, and goes back to the top. */
  narrow(changes) {
    [this.firstRow, this.shownRows] = [0, PAGE_ROWS];
    this.shadowRoot.querySelector(".scroller").scrollTop = 0;
    update(changes);
  }

  render() {
    const {model, results} = this;
    const {dataset, datapoints} = lit;
    if (!model)
      return html`<div class="module"><p class="hint">Tick a model in the top bar.</p></div>`;
    this.loadFor([dataset, model, datapoints.length], (signal) => this.tagAll(signal));
    const groups = this.matching(results);
    const hasGold = [...results.values()].some((row) => row.hasGold);
    const filter = hasGold && groups[state.filter] ? state.filter : "all";
    this.listed = groups[filter];
    const offered = (name) =>
      name === "all" || name === filter || (name === "mistakes" ? hasGold : groups[name].length);
    const chip = ([name, [title, help]]) =>
      offered(name)
        ? html`
      <button class="chip" title=${help} aria-pressed=${filter === name}
        @click=${() => this.narrow({filter: name})}>${title} <b>${count(groups[name].length)}</b></button>`
        : "";
    const progress = `${model} has read ${count(results.size)} of ${count(datapoints.length)} sentences…`;
    return html`
      <div class="module sentences" aria-busy=${this.loading}>
        ${this.renderControls()}
        <div class="chips">${Object.entries(FILTERS).map(chip)}</div>
        ${problem(this.error)}
        ${results.note ? html`<p class="hint types">${results.note}</p>` : ""}
        ${this.loading && results.size < datapoints.length ? hint(progress) : ""}
        <div class="scroller" @scroll=${this.onScroll}>${this.renderList()}</div>
      </div>`;
  }

  renderControls() {
    const [datasets, models] = [lit.datasetsFor(this.model), state.chosenModels ?? lit.models];
    const setDataset = (dataset) => lit.use(withSuitedModels({dataset}));
    const setModel = (name) => {
      this.preferredModel = name;
      this.refresh();
    };
    const datasetChoice = dropdown(
      "Dataset",
      "The sentences to list.",
      named(datasets),
      lit.dataset,
      setDataset,
    );
    const modelChoice = dropdown(
      "Predictions of",
      "Whose predictions to list.",
      named(models),
      this.model,
      setModel,
    );
    return html`
      <div class="controls">
        <input type="search" placeholder="Search" aria-label="Search" .value=${state.search}
          @input=${({target}) => this.narrow({search: target.value})}>
        ${datasets.length > 1 ? datasetChoice : ""} ${models.length > 1 ? modelChoice : ""}
      </div>`;
  }

  /** Only a stretch of the list is drawn. It grows on scrolling, and moves to a new selection. */
  renderList() {
    const {selected, pinned} = lit;
    const selectedAt = this.listed.findIndex(({id}) => id === selected?.id);
    const isDrawn = selectedAt >= this.firstRow && selectedAt < this.firstRow + this.shownRows;
    if ((this.lastSelected !== selected?.id && !isDrawn) || this.firstRow >= this.listed.length) {
      this.firstRow = selectedAt < PAGE_ROWS ? 0 : selectedAt - PAGE_ROWS / 2;
    }
    const rows = this.listed.slice(this.firstRow, this.firstRow + this.shownRows);
    const tabStop = rows.find(({id}) => id === selected?.id) ?? rows[0];
    const earlier = () => {
      const more = Math.min(this.firstRow, PAGE_ROWS);
      [this.firstRow, this.shownRows] = [this.firstRow - more, this.shownRows + more];
      this.refresh();
    };
    return html`
      ${this.firstRow ? html`<button class="link" @click=${earlier}>Show earlier sentences</button>` : ""}
      <ul role="listbox" aria-label="Sentences" @keydown=${this.onKeyDown}>
        ${rows.map(
          (one) => html`
          <li role="option" aria-selected=${one.id === selected?.id} tabindex=${one === tabStop ? 0 : -1}
            .datapoint=${one} @click=${() => this.choose(one)}>
            ${sentenceRow(one, this.results.get(one.id), one.id === pinned?.id)}
          </li>`,
        )}
      </ul>
      ${rows.length ? "" : hint("No sentence matches.")}`;
  }

  updated() {
    if (this.lastSelected === lit.selected?.id) return;
    this.lastSelected = lit.selected?.id;
    this.shadowRoot.querySelector("[aria-selected=true]")?.scrollIntoView({block: "nearest"});
  }

  onScroll({target: {scrollHeight, scrollTop, clientHeight}}) {
    if (
      scrollHeight - scrollTop > 2 * clientHeight ||
      this.firstRow + this.shownRows >= this.listed.length
    )
      return;
    this.shownRows += PAGE_ROWS;
    this.refresh();
  }

  onKeyDown(event) {
    const {target, key} = event;
    const next = {
      ArrowDown: target.nextElementSibling,
      ArrowUp: target.previousElementSibling,
      Enter: target,
    }[key];
    if (!next) return;
    event.preventDefault();
    next.focus();
    this.choose(next.datapoint);
  }
}

function sentenceRow(datapoint, result, isPinned) {
  // The server counts code points, and a string's own indices are UTF-16 units.
  const characters = [...(result?.text || textOf(datapoint))];
  const parts = [];
  let copied = 0;
  for (const {span, label} of result?.predicted ?? []) {
    // The label of a whole text has no span, and goes first.
    const [start, end] = span ?? [0, 0];
    if (end > copied) {
      const from = Math.max(start, copied);
      parts.push(
        characters.slice(copied, from).join(""),
        html`<mark>${characters.slice(from, end).join("")}</mark>`,
      );
      copied = end;
    }
    parts.push(html`<small class="label">${label}</small>`);
  }
  const remarks = [isPinned && "pinned", datapoint.meta.added && "added", datapoint.data.note];
  return html`
    <p dir="auto">${parts}${characters.slice(copied).join("")}</p>
    ${result?.mistakes.map(({caption}) => html`<p class="mistake">✗ ${caption}</p>`)}
    <p class="hint">${remarks.filter(Boolean).join(" · ")}</p>`;
}
