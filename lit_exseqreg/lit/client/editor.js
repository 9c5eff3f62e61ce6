// Typing a new sentence, or changing the selected one.

import {html, lit} from "./lit_internals.js";
import {Module, addSentence, problem} from "./module.js";

export class Editor extends Module {
  async add(pin) {
    const {selected, textFields} = lit;
    const typed = Object.fromEntries(
      textFields.map(({name, isList}, at) => {
        const text = this.shadowRoot.querySelectorAll("textarea")[at].value.trim();
        return [name, isList ? text.split(/\s+/).filter(Boolean) : text];
      }),
    );
    this.error = null;
    try {
      if (!Object.values(typed).some(({length}) => length))
        throw new Error("Type a sentence first.");
      if (
        selected &&
        Object.keys(typed).every((name) => String(typed[name]) === String(selected.data[name]))
      ) {
        throw new Error("This is the selected sentence. Change it first.");
      }
      if (!pin) lit.pin(null);
      await addSentence({...selected?.data, ...typed, note: ""}, {parent: selected, pin});
    } catch (error) {
      this.error = error.message;
    }
    this.refresh();
  }

  onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    this.add(false);
  }

  updated() {
    const {selected, textFields} = lit;
    if (this.shown === selected) return;
    this.shown = selected;
    this.shadowRoot.querySelectorAll("textarea").forEach((area, at) => {
      area.value = [selected?.data[textFields[at].name] ?? ""].flat().join(" ");
    });
  }

  render() {
    const {selected, textFields} = lit;
    return html`
      <div class="module editor">
        ${textFields.map(
          ({name}) => html`
          <label>${textFields.length > 1 ? name : "Change this sentence, or replace it with your own."}
            <textarea rows="5" dir="auto" @keydown=${this.onKeyDown}></textarea>
          </label>`,
        )}
        <div class="controls">
          <button class="primary" @click=${() => this.add(false)}>Add</button>
          <button ?disabled=${!selected} title="Show it beside the selected sentence."
            @click=${() => this.add(true)}>Add and compare</button>
        </div>
        ${problem(this.error)}
        <p class="hint">New text is analysed anew and has no gold labels. It is kept in this page's
          address, so it survives a reload and travels with Copy Link.</p>
      </div>`;
  }
}
