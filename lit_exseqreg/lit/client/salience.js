// LIT's Salience Maps on our page: shared settings, each sentence's own model, and tags' meanings.

/** @import {Datapoint, SalienceRow} from "./types.js" */
import {ownModel} from "./languages.js";
import {html, lit, patchSalienceMaps} from "./lit_internals.js";
import {call, inForeground, messageOf, post} from "./server.js";
import {listeners, state, update} from "./state.js";

/** @type {Record<string, string | null>} What each name seen so far means, if it is a tag. */
const meanings = {};

/** @param {Record<string, SalienceRow>[]} results */
const namesIn = (results) => [
  ...new Set(results.flatMap((rows) => Object.values(rows).flatMap(({tokens}) => tokens))),
];

/**
 * @param {Datapoint} datapoint @param {string} ticked @param {string} interpreter
 * @param {object} config @param {AbortSignal} signal
 */
async function rowsOf(datapoint, ticked, interpreter, config, signal) {
  const model = ownModel(datapoint) ?? ticked;
  const query = {model, interpreter};
  // Of a long record, the passage that Compare shows.
  const {id, at, span} = state.focus;
  const options = {config: {...config, at: id === datapoint.id ? (at ?? span?.[0]) : null}, signal};
  const results = await post("get_interpretations", query, [datapoint], options);
  const names = namesIn(results).filter((name) => !(name in meanings));
  if (names.length) Object.assign(meanings, await call("meanings", model, [], {names}, signal));
  return results;
}

patchSalienceMaps({
  settings: {
    get: (method) => state.salience[method],
    set: (method, chosen) => update({salience: {...state.salience, [method]: chosen}}),
    listeners,
  },
  request: (datapoint, model, method, config, signal) =>
    inForeground(rowsOf(datapoint, model, method, config, signal)).catch((error) => {
      // A row's title is its key. LIT hides the title of a lone row.
      const empty = {tokens: [], salience: []};
      const title = `${messageOf(error)} Close and open this method to try again.`;
      return [signal.aborted ? {} : {[title]: empty, "": empty}];
    }),
  note(datapoint, results) {
    const own = datapoint && ownModel(datapoint);
    const tags = namesIn(results).filter((name) => typeof meanings[name] === "string");
    return html`${own && html`<b>${own}</b> reads this sentence. `}${tags.map(
      (name) => html`<span><b>${name}</b> ${meanings[name]?.split(/[:;,]/)[0]}</span> `,
    )}`;
  },
});

/** A span belongs to the sentence that it was typed for, and to one that is compared with it. */
export function forgetSpans() {
  if (lit.pinned) return;
  const entries = Object.entries(state.salience).map(([name, one]) => [name, {...one, Span: ""}]);
  update({salience: Object.fromEntries(entries)});
}
