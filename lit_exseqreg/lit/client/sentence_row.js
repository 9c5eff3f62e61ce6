// One sentence of the list, with what the model found in it.

/** @import {Datapoint, Tagged} from "./types.js" */
import {ownModel} from "./languages.js";
import {html} from "./lit_internals.js";
import {textOf} from "./module.js";

const MOST_MISTAKES = 4;

/** @param {Datapoint} datapoint @param {Tagged | undefined} result @param {boolean} isPinned */
export function sentenceRow(datapoint, result, isPinned) {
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
  const [own, mistakes] = [ownModel(datapoint), result?.mistakes ?? []];
  const remarks = [
    mistakes.length > MOST_MISTAKES && `and ${mistakes.length - MOST_MISTAKES} more`,
    isPinned && "pinned",
    datapoint.meta.added && "added",
    own && `read by ${own}`,
    datapoint.data.note,
  ];
  return html`
    <p dir="auto">${parts}${characters.slice(copied).join("")}</p>
    ${result?.failure && html`<p class="mistake">No answer. ${result.failure}</p>`}
    ${mistakes.slice(0, MOST_MISTAKES).map(
      ({caption, span}) => html`<p class="mistake" data-span=${JSON.stringify(span)}>✗ ${caption}</p>`,
    )}
    <p class="hint">${remarks.filter(Boolean).join(" · ")}</p>`;
}
