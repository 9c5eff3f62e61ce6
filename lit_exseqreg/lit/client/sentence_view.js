// A sentence with its entities, in which any run of words can be chosen by pointer or keyboard.

import {html} from "./lit_internals.js";

const LONG_WORDS = 30;
const HOW = {
  entities: "Click an entity, or drag over any words to ask why they were missed.",
  disambiguation: "Click a shaded word to ask why it got its analysis. The others have only one.",
};

const covers = ({first, last}, at) => first <= at && at <= last;
const wordsOf = (event) => [...event.currentTarget.querySelectorAll(".word")];
const indexOf = (event) => wordsOf(event).indexOf(event.target);

// Where a drag or a keyboard selection began. There is only one at a time on the page.
let anchor = null;

/** `choose([start, end])` is called with the characters of the chosen words. */
export function sentenceView({words, marks, region, question}, choose) {
  const chooseWords = (one, other) =>
    region?.whole || choose([words[Math.min(one, other)].start, words[Math.max(one, other)].end]);
  /** Entities may overlap, so a word stands for the shortest one that it is part of. */
  const markAt = (at) =>
    marks
      .filter((mark) => covers(mark, at))
      .sort((one, other) => one.last - one.first - (other.last - other.first))[0];
  const preview = (event, at) =>
    wordsOf(event).forEach((word, index) =>
      word.toggleAttribute(
        "data-choosing",
        anchor !== null && (index - anchor) * (index - at) <= 0,
      ),
    );

  const finish = (event, at, exactly) => {
    const from = anchor ?? at;
    const mark = from === at && !exactly && markAt(at);
    anchor = null;
    preview(event);
    if (at >= 0) chooseWords(mark ? mark.first : from, mark ? mark.last : at);
  };
  const onPointerDown = (event) => {
    anchor = indexOf(event) < 0 ? null : indexOf(event);
  };
  const onPointerOver = (event) => {
    if (!event.buttons) anchor = null;
    if (indexOf(event) >= 0) preview(event, indexOf(event));
  };
  const onPointerUp = (event) => {
    // A drag may end on a space or a label, just past its last word.
    const marked = wordsOf(event).flatMap((word, at) =>
      word.hasAttribute("data-choosing") ? [at] : [],
    );
    const far = marked[0] === anchor ? marked.at(-1) : marked[0];
    if (anchor !== null)
      finish(event, indexOf(event) >= 0 ? indexOf(event) : (far ?? anchor), event.shiftKey);
  };
  const onKeyDown = (event) => {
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

  const classes = (at, inside) =>
    [
      marks.find((mark) => inside(mark, at))?.status,
      marks.some((mark) => inside(mark, at)) && "marked",
      region && !region.whole && inside(region, at) && "chosen",
    ]
      .filter(Boolean)
      .join(" ");
  const spansGap = (range, at) => covers(range, at) && at < range.last;
  const label = (mark) =>
    mark.caption &&
    html`<button class="label marked ${mark.status}" title=${mark.help}
    aria-pressed=${mark.first === region?.first && mark.last === region?.last}
    @click=${() => chooseWords(mark.first, mark.last)}>${mark.caption}</button>`;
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
      <p class="hint how">${HOW[question.task]}</p>`
    }`;
}
