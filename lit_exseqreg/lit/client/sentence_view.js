// A sentence with its entities, in which any run of words can be chosen by pointer or keyboard.

/** @import {Mark, Span, View, Word, Words} from "./types.js" */
import {html} from "./lit_internals.js";
import {count, link} from "./module.js";

const LONG_WORDS = 30;
/** @type {Record<string, string>} */
const HOW = {
  entities: "Click an entity, or drag over any words to ask why they were missed.",
  disambiguation: "Click a shaded word to ask why it got its analysis. The others have only one.",
};

/** @typedef {(words: Words, at: number) => boolean} Test */

/** @type {Test} */
const covers = ({first, last}, at) => first <= at && at <= last;
/** @type {Test} */
const spansGap = (words, at) => covers(words, at) && at < words.last;
/** @type {(event: Event) => HTMLElement[]} */
const wordsOf = ({currentTarget}) =>
  Array.from(/** @type {Element} */ (currentTarget).querySelectorAll(".word"));
/** @param {Event} event */
const indexOf = (event) => wordsOf(event).findIndex((word) => word === event.target);

/** @type {number | null} Where a drag or a keyboard selection began. The page has one at a time. */
let anchor = null;

/**
 * Says that only part of a long record is shown, and moves to the parts beside it.
 * @type {(passage: NonNullable<View["passage"]>, goTo: (at: number) => void) => unknown}
 */
export const passageLinks = ({start, end, next, length, differs}, goTo) => html`
  <p class="hint passage">
    A passage of a long record: characters ${count(start + 1)}–${count(end)} of ${count(length)}.
    ${start ? link("Earlier", () => goTo(start - 1)) : ""}
    ${next === null ? "" : link("Later", () => goTo(next))}
    ${differs ? html`<b>Near the passage's ends, the model answers otherwise in the whole record.</b>` : ""}
  </p>`;

/** @param {View} view @param {(span: Span) => void} choose Is given the chosen words. */
export function sentenceView({words, marks, region, question}, choose) {
  /** @type {(one: number, other: number) => unknown} */
  const chooseWords = (one, other) =>
    region?.whole || choose([words[Math.min(one, other)].start, words[Math.max(one, other)].end]);
  /** Entities may overlap, so a word stands for the shortest one that it is part of. */
  const markAt = (/** @type {number} */ at) =>
    marks
      .filter((mark) => covers(mark, at))
      .sort((one, other) => one.last - one.first - (other.last - other.first))[0];
  /** @type {(event: Event, at: number) => void} */
  const preview = (event, at) =>
    wordsOf(event).forEach((word, index) =>
      word.toggleAttribute(
        "data-choosing",
        anchor !== null && (index - anchor) * (index - at) <= 0,
      ),
    );

  /** @type {(event: Event, at: number, exactly: boolean) => void} */
  const finish = (event, at, exactly) => {
    const from = anchor ?? at;
    const mark = from === at && !exactly && markAt(at);
    anchor = null;
    preview(event, at);
    if (at >= 0) chooseWords(mark ? mark.first : from, mark ? mark.last : at);
  };
  const onPointerDown = (/** @type {PointerEvent} */ event) => {
    anchor = indexOf(event) < 0 ? null : indexOf(event);
  };
  const onPointerOver = (/** @type {PointerEvent} */ event) => {
    if (!event.buttons) anchor = null;
    if (indexOf(event) >= 0) preview(event, indexOf(event));
  };
  const onPointerUp = (/** @type {PointerEvent} */ event) => {
    // A drag may end on a space or a label, just past its last word.
    const marked = wordsOf(event).flatMap((word, at) =>
      word.hasAttribute("data-choosing") ? [at] : [],
    );
    const far = marked[0] === anchor ? marked.at(-1) : marked[0];
    if (anchor !== null)
      finish(event, indexOf(event) >= 0 ? indexOf(event) : (far ?? anchor), event.shiftKey);
  };
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    const at = indexOf(event);
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (at < 0 || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!step) return finish(event, at, event.shiftKey);
    const next = Math.max(0, Math.min(words.length - 1, at + step));
    anchor = event.shiftKey ? (anchor ?? at) : null;
    wordsOf(event)[next].focus();
    preview(event, next);
  };

  /** @type {(at: number, inside: Test) => string} */
  const classes = (at, inside) =>
    [
      marks.find((mark) => inside(mark, at))?.status,
      marks.some((mark) => inside(mark, at)) && "marked",
      region && !region.whole && inside(region, at) && "chosen",
    ]
      .filter(Boolean)
      .join(" ");
  const label = (/** @type {Mark} */ mark) =>
    mark.caption &&
    html`<button class="label marked ${mark.status}" title=${mark.help}
    aria-pressed=${mark.first === region?.first && mark.last === region?.last}
    @click=${() => chooseWords(mark.first, mark.last)}>${mark.caption}</button>`;
  /** @type {(word: Word, at: number) => unknown} */
  const word = ({text, gap, analysis}, at) => [
    html`<span class="word ${classes(at, covers)}" role="button" title=${analysis ?? ""}
      tabindex=${at === (region?.first ?? 0) ? 0 : -1}>${text}</span>`,
    marks.filter((mark) => mark.last === at).map(label),
    html`<span class=${classes(at, spansGap)}>${gap}</span>`,
  ];
  return html`
    <p class="sentence ${words.length > LONG_WORDS ? "long" : ""}" dir="auto"
      @pointerdown=${onPointerDown} @pointerover=${onPointerOver}
      @pointerup=${onPointerUp} @keydown=${onKeyDown}>${words.map(word)}</p>
    ${
      region?.whole
        ? ""
        : html`
      <p class="hint how">${HOW[question.task ?? "entities"]}</p>`
    }`;
}
