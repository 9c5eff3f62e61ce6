// Typing a new sentence or changing the selected one, and choosing the model that reads it.

/** @import {Datapoint} from "./types.js" */
/** @import {Language} from "./languages.js" */
import {addSentence, draftOf} from "./adding.js";
import {languageName, languages, modelsFor, ownModel, usableModels} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {Module, dropdown, named, problem} from "./module.js";
import {call} from "./server.js";

const TYPING_PAUSE_MILLISECONDS = 250;
const MODEL_HELP = "The model for this sentence alone. The dataset keeps the ticked models.";

export class Editor extends Module {
  /** @type {Datapoint | undefined} The sentence that the boxes were filled from. */
  shown;
  /** @type {Language} Of the typed text: `null` if it is not clear, `undefined` before typing. */
  language;
  /** @type {string | undefined} The user's choice. `""` stands for the ticked models. */
  chosen;
  timer = 0;

  get areas() {
    return [...this.shadowRoot.querySelectorAll("textarea")];
  }

  get typed() {
    const fields = lit.textFields.map(({name, isList}, at) => {
      const text = this.areas[at].value.trim();
      return /** @type {const} */ ([name, isList ? text.split(/\s+/).filter(Boolean) : text]);
    });
    return Object.fromEntries(fields);
  }

  /** The user's choice, or else a model for the language that was found. */
  get model() {
    const suited = String(modelsFor(this.language, lit.models));
    const untouched = this.language === undefined && this.shown && ownModel(this.shown);
    const model = this.chosen ?? (untouched || suited);
    return model === String(lit.models) ? "" : model;
  }

  async detectLanguage() {
    const typed = this.typed;
    const language = await call("language", usableModels()[0], [draftOf(typed)]);
    if (JSON.stringify(typed) === JSON.stringify(this.typed)) this.language = language;
  }

  onInput() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.attempt(this.detectLanguage()), TYPING_PAUSE_MILLISECONDS);
  }

  /** @param {Datapoint} [parent] The sentence to show beside it. */
  async add(parent) {
    const [{selected}, {typed}] = [lit, this];
    const isSame = (/** @type {string} */ name) => `${typed[name]}` === `${selected?.data[name]}`;
    if (!Object.values(typed).some(({length}) => length)) throw new Error("Type a sentence first.");
    if (Object.keys(typed).every(isSame)) {
      throw new Error("This is the selected sentence. Change it first.");
    }
    clearTimeout(this.timer);
    await this.detectLanguage();
    // Two sentences are compared under one model, unless the new one asks for another.
    const isOpen = parent && !this.language && this.chosen === undefined;
    const data = {...selected?.data, ...typed, note: ""};
    await addSentence(data, isOpen ? {parent} : {parent, model: this.model, language: this.language});
  }

  /** @param {KeyboardEvent} event */
  onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    this.attempt(this.add());
  }

  updated() {
    const {selected, textFields} = lit;
    if (this.shown === selected) return;
    [this.shown, this.language, this.chosen] = [selected, undefined, undefined];
    this.areas.forEach((area, at) => {
      area.value = [selected?.data[textFields[at].name] ?? ""].flat().join(" ");
    });
    this.refresh();
  }

  renderModel() {
    const all = usableModels();
    if (all.length < 2) return "";
    const ticked = {value: "", title: lit.models.join(" and ")};
    const choices = [ticked, ...named(all.filter((one) => one !== String(lit.models)))];
    const choose = (/** @type {string} */ model) => {
      this.chosen = model;
      this.refresh();
    };
    const isAsked = this.language !== undefined && all.some((one) => languages.models[one]);
    const found = this.language
      ? `This looks like ${languageName(this.language)}.`
      : "The language is not clear: check the model.";
    return html`
      <div class="controls">
        Model ${dropdown("Model", MODEL_HELP, choices, this.model, choose)}
        <span class="hint language" aria-live="polite">${isAsked ? found : ""}</span>
      </div>`;
  }

  render() {
    const {selected, textFields} = lit;
    return html`
      <div class="module editor">
        ${textFields.map(
          ({name}) => html`
          <label>${textFields.length > 1 ? name : "Change this sentence, or replace it with your own."}
            <textarea rows="5" dir="auto" @keydown=${this.onKeyDown} @input=${this.onInput}></textarea>
          </label>`,
        )}
        ${this.renderModel()}
        <div class="controls">
          <button class="primary" @click=${() => this.attempt(this.add())}>Add</button>
          <button ?disabled=${!selected} title="Show it beside the selected sentence."
            @click=${() => this.attempt(this.add(selected))}>Add and compare</button>
        </div>
        ${problem(this.error)}
        <p class="hint">New text is analysed anew and has no gold labels. It survives a reload, and
          travels with Copy Link.</p>
      </div>`;
  }
}
