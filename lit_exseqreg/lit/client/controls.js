// The one set of controls that all methods and panes of Compare share.

/** @import {Question, Switch, View} from "./types.js" */
/** @import {Pane} from "./pane.js" */
import {html, lit} from "./lit_internals.js";
import {dropdown} from "./module.js";
import {isOn} from "./pane.js";
import {state, update} from "./state.js";

const HELP = {
  label: "The answer to explain, with the model's probability that exactly these words get it.",
  contrast: "What that answer is set against. For a mistake this starts at the gold answer.",
  task: "Explain the entities, or why each ambiguous word got its morphological analysis.",
  published:
    "Ask the paper's own question and show its unshifted weights, whose order is " +
    "meaningful but whose signs may not be.",
  pin: "Keep this sentence in view, to compare it with the next one that you choose.",
};
const TASKS = [
  {value: "entities", title: "Entities"},
  {value: "disambiguation", title: "Disambiguation"},
];

/** @typedef {(changes: Question) => void} Ask Puts a changed question to the leading pane. */
/** @typedef {{target: HTMLInputElement}} Ticked */

/** @param {Pane} lead @param {Pane[]} panes @param {Ask} askAgain */
export function controls(lead, panes, askAgain) {
  const views = panes.map((pane) => pane.view).filter((view) => view !== undefined);
  const union = (/** @type {"methods" | "kinds"} */ name) => [
    ...new Map(views.flatMap((view) => view[name]).map((one) => [one.name, one])).values(),
  ];
  const setPublished = (/** @type {Ticked} */ {target}) => {
    update({published: target.checked});
    askAgain({span: lead.question?.span, label: lead.question?.label});
  };
  return html`
    <div class="controls">
      ${lead.view?.region ? question(lead.view, askAgain) : ""}
      <span class="spacer"></span>
      ${
        views.some((view) => view.disambiguates) || state.task !== "entities"
          ? dropdown("Task", HELP.task, TASKS, state.task, (task) => update({task, focus: {}}))
          : ""
      }
      ${menu("Methods", "methods", union("methods"))}
      ${menu("Features", "kinds", union("kinds"))}
      <label title=${HELP.published}>
        <input type="checkbox" .checked=${state.published} @change=${setPublished}> As published
      </label>
      <button title=${HELP.pin} @click=${() => {
        askAgain({...lead.question});
        lit.pin(lit.pinned ? null : lit.selected?.id);
      }}>${lit.pinned ? "Unpin" : "Pin"}</button>
      ${help()}
    </div>`;
}

/** @param {View} view @param {Ask} askAgain */
function question({labels = [], contrasts = [], question: {span, label, contrast}}, askAgain) {
  return html`
    <b>Why</b>
    ${dropdown("Label", HELP.label, labels, label, (label) => askAgain({span, label}))}
    ${
      contrasts.length > 1
        ? html`
      <b>rather than</b>
      ${dropdown("Rather than", HELP.contrast, contrasts, contrast, (contrast) =>
        askAgain({span, label, contrast}),
      )}`
        : ""
    }`;
}

/**
 * A popover closes by itself on Escape, or on a click elsewhere.
 * @type {(title: string, content: unknown) => unknown}
 */
const popover = (title, content) => html`
  <button popovertarget=${title}>${title} ▾</button>
  <div popover id=${title}>${content}</div>`;

/**
 * Checkboxes that write to `state[field]`.
 * @param {string} title @param {"methods" | "kinds"} field @param {Switch[]} choices
 */
function menu(title, field, choices) {
  /** @type {(name: string, on: boolean) => void} */
  const set = (name, on) => {
    const openTable = field === "kinds" && on ? name : state.openTable;
    update({[field]: {...state[field], [name]: on}, openTable});
  };
  return choices.length < 2
    ? ""
    : popover(
        title,
        choices.map(
          (choice) => html`
    <label class="choice">
      <input type="checkbox" .checked=${isOn(state[field], choice)}
        @change=${(/** @type {Ticked} */ {target}) => set(choice.name, target.checked)}>
      <b>${choice.title}</b> <span class="hint">${choice.help}</span>
    </label>`,
        ),
      );
}

const help = () =>
  popover(
    "Help",
    html`
  <p><b>Choose what to explain.</b> Click an entity, or drag over any words to ask why they were
    missed. ✓ marks an entity that matches the gold labels, and ✗ a mistake. By keyboard, move along
    the words with ← and →, extend with Shift, and press Enter.</p>
  <p><b>Why …</b> ${HELP.label} “Not an entity” also covers an entity with other boundaries.</p>
  <p><b>… rather than.</b> ${HELP.contrast}</p>
  <p><b>The tables.</b> Each row is a method, and each column a feature. A positive number supports
    the answer and a negative one opposes it. Methods have different units, so each row is divided
    by its strongest weight. Purple shows only strength, for a method that has no signs. The last
    row is measured: it is the model's probability with that one feature removed.</p>
  <p><b>As published.</b> ${HELP.published}</p>
  <p><b>Pin.</b> ${HELP.pin} Tick two models in the top bar to compare those.</p>`,
  );
