// The list of sentences, with the model's predictions and filters by kind of mistake or by finding.

/** @import {Datapoint, Tagged} from "./types.js" */
import {ownModel, withSuitedModels} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {Module, count, dropdown, hint, link, named, problem, textOf} from "./module.js";
import {ahead, prepare} from "./next_sentence.js";
import {makeReport, reportOf} from "./report.js";
import {sentenceRow} from "./sentence_row.js";
import {call, messageOf, revisions, whenIdle} from "./server.js";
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
  failed: ["No answer", "Sentences on which the model failed. They are not scored."],
};
/** @type {Tagged} */
const NO_ANSWER = {text: "", hasGold: false, predicted: [], mistakes: []};
/** A record that is longer than this opens at its first mistake. */
const LONG_CHARACTERS = 600;
const [PAGE_ROWS, RESTING_MILLISECONDS] = [60, 60];
// Slices grow while they are quick, so that a slow model's first rows come soon and clicks get in.
const [FIRST_SLICE, LARGEST_SLICE, SLICE_MILLISECONDS] = [8, 256, 150];
const [OPENING_CANDIDATES, OPENING_MILLISECONDS, OPENING_CHARACTERS] = [200, 1200, 70];

/** Ignores case, accents, the dot of İ, and the shape of apostrophes. @param {string} text */
const plain = (text) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replaceAll("ı", "i")
    .replace(/[’‘ʼ]/g, "'");

/** A wrong type in a short sentence teaches the most. @param {Tagged} row */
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
  resting = 0;
  shownRows = PAGE_ROWS;
  preferredModel = "";
  /** @type {string | undefined} */
  lastSelected;
  /** @type {Datapoint[]} What the search and the filters leave. */
  listed = [];
  /** @type {Record<string, {rows: Map<string, Tagged>, note: string}>} By dataset and model. */
  tagged = {};
  /** @type {WeakMap<Datapoint, string>} */
  plainTexts = new WeakMap();
  /** @type {AbortController | undefined} Set while the report is being made for its findings. */
  studying;

  constructor() {
    super();
    ahead.findNext = () => {
      const datapoint = this.listed[this.listed.findIndex(({id}) => id === lit.selected?.id) + 1];
      return datapoint && {datapoint, focus: this.focusFor(datapoint)};
    };
  }

  get model() {
    return lit.models.includes(this.preferredModel) ? this.preferredModel : lit.models[0];
  }

  /** @param {string} model */
  answersOf(model) {
    return (this.tagged[JSON.stringify([lit.dataset, model])] ??= {rows: new Map(), note: ""});
  }

  /** The function that gives a sentence's row, if it has been tagged. */
  get rowOf() {
    const {rows} = this.answersOf(this.model);
    return (/** @type {Datapoint} */ one) => {
      const own = one.meta.added && ownModel(one);
      return (own ? this.answersOf(own).rows : rows).get(one.id);
    };
  }

  /** @param {AbortSignal} signal */
  async tagAll(signal) {
    const {model, rowOf} = this;
    const [started, {rows}] = [performance.now(), this.answersOf(model)];
    const waiting = lit.datapoints.filter((one) => !rowOf(one) || rowOf(one)?.failure);
    /** @type {(slice: Datapoint[], tagger: string) => Promise<Datapoint[]>} Gives outdated rows. */
    const tag = async (slice, tagger) => {
      const answers = this.answersOf(tagger);
      const {rows: found, note} = await call("tag", tagger, slice, {}, signal);
      // The matching of types rests on the answers, and can change as more come in.
      const outdated = note === answers.note ? [] : lit.datapoints.filter(({id}) => answers.rows.has(id));
      answers.note = note;
      slice.forEach(({id}, at) => answers.rows.set(id, {...NO_ANSWER, ...found[at]}));
      this.refresh();
      return outdated;
    };
    for (const one of waiting.filter(({meta}) => meta.added)) {
      const tagger = ownModel(one) ?? model;
      await whenIdle();
      await tag([one], tagger).catch((error) => {
        signal.throwIfAborted();
        this.answersOf(tagger).rows.set(one.id, {...NO_ANSWER, failure: messageOf(error)});
      });
    }
    const rest = waiting.filter(({meta}) => !meta.added);
    for (let size = FIRST_SLICE; ; ) {
      const revision = {types: this.answersOf(model).note, isComplete: !rest.length};
      if (JSON.stringify(revision) !== JSON.stringify(revisions[model])) {
        revisions[model] = revision;
        update();
      }
      const isLate = rows.size && performance.now() - started > OPENING_MILLISECONDS;
      if (!lit.selected && (!rest.length || rows.size >= OPENING_CANDIDATES || isLate)) {
        const [best] = [...rows].sort(([, one], [, other]) => instructiveness(other) - instructiveness(one));
        if (best) lit.select(best[0]);
        // Compare's first requests go before the next slice.
        await new Promise((resolve) => setTimeout(resolve));
      }
      if (!rest.length) return;
      await whenIdle();
      const before = performance.now();
      rest.unshift(...(await tag(rest.splice(0, size), model)));
      const quick = performance.now() - before < SLICE_MILLISECONDS;
      size = quick ? Math.min(2 * size, LARGEST_SLICE) : Math.ceil(size * 0.75);
    }
  }

  get finding() {
    return reportOf(this.model)?.findings.find(({title}) => title === state.finding);
  }

  /** A sentence opens at the mistake that it is listed for. @param {Datapoint} datapoint */
  focusFor(datapoint) {
    const {text, mistakes} = this.rowOf(datapoint) ?? NO_ANSWER;
    const span =
      this.finding?.spans[lit.datapoints.indexOf(datapoint)] ??
      mistakes.find(({kind}) => kind === state.filter)?.span ??
      (text.length > LONG_CHARACTERS && mistakes[0]?.span);
    return span ? {id: datapoint.id, model: this.model, span} : {};
  }

  /** A sentence that the pointer rests on is likely to be clicked. @param {Datapoint} datapoint */
  pointAt(datapoint) {
    clearTimeout(this.resting);
    const opening = {datapoint, focus: this.focusFor(datapoint)};
    this.resting = setTimeout(() => prepare(opening), RESTING_MILLISECONDS);
  }

  /** A click on a mistake opens that one. @param {Datapoint} datapoint @param {Event} [click] */
  choose(datapoint, click) {
    const span = /** @type {HTMLElement | undefined} */ (click?.target)?.dataset.span;
    if (span) update({focus: {id: datapoint.id, model: this.model, span: JSON.parse(span)}});
    else if (!lit.pinned) update({focus: this.focusFor(datapoint)});
    lit.select(datapoint.id);
  }

  /** @returns {Record<string, Datapoint[]>} The sentences that each filter would list. */
  matching() {
    const [wanted, {finding, rowOf}] = [plain(state.search.trim()), this];
    const searched = (/** @type {Datapoint} */ one) => {
      if (!this.plainTexts.has(one))
        this.plainTexts.set(one, plain(`${textOf(one)} ${one.data.note ?? ""}`));
      return this.plainTexts.get(one)?.includes(wanted);
    };
    const covered = finding ? lit.datapoints.filter((_, row) => row in finding.spans) : lit.datapoints;
    const found = wanted ? covered.filter(searched) : covered;
    const mistakes = found.filter((one) => rowOf(one)?.mistakes.length);
    const having = (/** @type {string} */ name) =>
      mistakes.filter((one) => rowOf(one)?.mistakes.some(({kind}) => kind === name));
    return {
      all: [
        ...found.filter(({meta}) => meta.added).reverse(),
        ...found.filter(({meta}) => !meta.added),
      ],
      mistakes,
      ...Object.fromEntries(Object.keys(KINDS).map((name) => [name, having(name)])),
      failed: found.filter((one) => rowOf(one)?.failure),
    };
  }

  /** Changes the search or a filter, and goes back to the top. @param {Partial<typeof state>} changes */
  narrow(changes) {
    [this.firstRow, this.shownRows] = [0, PAGE_ROWS];
    this.find(".scroller").scrollTop = 0;
    update(changes);
  }

  render() {
    const {model} = this;
    const {dataset, datapoints} = lit;
    if (!model) return html`<div class="module">${hint("Tick a model in the top bar.")}</div>`;
    this.loadFor([dataset, model, datapoints.length, state.readers], (signal) => this.tagAll(signal));
    const [groups, {rows, note}] = [this.matching(), this.answersOf(model)];
    const hasGold = [...rows.values()].some((row) => row.hasGold);
    const isUsable = groups[state.filter] && (hasGold || state.filter === "failed");
    const filter = isUsable ? state.filter : "all";
    this.listed = groups[filter];
    const chips = Object.entries(FILTERS)
      .filter(([name]) => ["all", filter, hasGold && "mistakes"].includes(name) || groups[name].length)
      .map(
        ([name, [title, help]]) => html`
        <button class="chip" title="${help} ${this.tally(name, groups[name])}" aria-pressed=${filter === name}
          @click=${() => this.narrow({filter: name})}>${title} <b>${count(groups[name].length)}</b></button>`,
      );
    const progress = `${model} has read ${count(rows.size)} of ${count(datapoints.length)} sentences…`;
    return html`
      <div class="module sentences" aria-busy=${this.loading}>
        ${this.renderControls()}
        <div class="chips">${chips}${hasGold ? this.renderFindings() : ""}</div>
        ${problem(this.error, this.retry)}
        ${filter === "failed" ? link("Try these again", this.retry) : ""}
        ${note ? html`<p class="hint types" tabindex="0" title=${note}>${note}</p>` : ""}
        ${this.loading && rows.size < datapoints.length ? hint(progress) : ""}
        <div class="scroller" @scroll=${this.onScroll}>${this.renderList()}</div>
      </div>`;
  }

  /**
   * A filter counts sentences, and the report counts mistakes. This gives both.
   * @param {string} name @param {Datapoint[]} listed
   */
  tally(name, listed) {
    if (name === "all" || name === "failed") return "";
    const {rowOf} = this;
    const all = listed.flatMap((one) => rowOf(one)?.mistakes ?? []);
    const own = all.filter(({kind}) => [kind, "mistakes"].includes(name));
    return `Mistakes: ${count(own.length)}. Sentences: ${count(listed.length)}.`;
  }

  /** The findings come from the report, which is made only when someone asks for them. */
  renderFindings() {
    const findings = reportOf(this.model)?.findings;
    if (findings) {
      const choices = [
        {value: "", title: findings.length ? "Choose a finding" : "The report has no findings"},
        ...findings.map(({title, points, spans}) => ({
          value: title,
          title: [
            points !== null && `${points.toFixed(1)} F1 points:`,
            !Object.values(spans).some(Boolean) && "An example:",
            title,
          ]
            .filter(Boolean)
            .join(" "),
        })),
      ];
      const help = "List the sentences behind one of the report's findings.";
      return dropdown("Finding", help, choices, this.finding?.title ?? "", (finding) =>
        this.narrow({finding, filter: "all"}),
      );
    }
    const study = async () => {
      this.studying = new AbortController();
      await this.attempt(makeReport(this.model, this.studying.signal));
      this.studying = undefined;
      this.refresh();
    };
    // After a reload, the chosen finding needs its report again.
    if (state.finding && !this.studying && !this.error) study();
    if (this.studying) return html`<span class="hint">Making the report…</span>`;
    return link("By finding", () => [study(), this.refresh()]);
  }

  renderControls() {
    const [datasets, {models, dataset}] = [lit.datasetsFor(this.model), lit];
    const setDataset = (/** @type {string} */ dataset) => lit.use(withSuitedModels({dataset}));
    const setModel = (/** @type {string} */ name) => {
      this.preferredModel = name;
      this.refresh();
    };
    const search = (/** @type {{target: HTMLInputElement}} */ {target}) =>
      this.narrow({search: target.value});
    const choices = [
      datasets.length > 1 &&
        dropdown("Dataset", "The sentences to list.", named(datasets), dataset, setDataset),
      models.length > 1 &&
        dropdown("Predictions of", "Whose predictions to list.", named(models), this.model, setModel),
    ];
    return html`
      <div class="controls">
        <input type="search" placeholder="Search" aria-label="Search" .value=${state.search}
          @input=${search}>
        ${choices.filter(Boolean)}
      </div>`;
  }

  /** Only a stretch of the list is drawn. It grows on scrolling, and moves to a new selection. */
  renderList() {
    const [{selected, pinned}, {rowOf}] = [lit, this];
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
      ${this.firstRow ? link("Show earlier sentences", earlier) : ""}
      <ul role="listbox" aria-label="Sentences" @keydown=${this.onKeyDown}>
        ${rows.map(
          (one) => html`
          <li role="option" aria-selected=${one.id === selected?.id} tabindex=${one === tabStop ? 0 : -1}
            .datapoint=${one} @click=${(/** @type {Event} */ event) => this.choose(one, event)}
            @pointermove=${() => this.pointAt(one)}>
            ${sentenceRow(one, rowOf(one), one.id === pinned?.id)}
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

  /** @param {{target: Element}} event */
  onScroll({target: {scrollHeight, scrollTop, clientHeight}}) {
    if (
      scrollHeight - scrollTop > 2 * clientHeight ||
      this.firstRow + this.shownRows >= this.listed.length
    )
      return;
    this.shownRows += PAGE_ROWS;
    this.refresh();
  }

  /** @param {KeyboardEvent} event */
  onKeyDown(event) {
    const target = /** @type {Element} */ (event.target);
    const next = /** @type {HTMLElement & {datapoint: Datapoint} | null | undefined} */ (
      {ArrowDown: target.nextElementSibling, ArrowUp: target.previousElementSibling, Enter: target}[
        event.key
      ]
    );
    if (!next) return;
    event.preventDefault();
    next.focus();
    this.choose(next.datapoint);
  }
}
