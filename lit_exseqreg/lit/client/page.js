// The entry point: registers our modules with LIT, and starts it.

import {Compare} from "./compare.js";
import {Editor} from "./editor.js";
import {Generated} from "./generated.js";
import {followSentence, languages, modelsFor, withSuitedModels} from "./languages.js";
import {defineModule, lit, patchSalienceMaps, start, addHooks} from "./lit_internals.js";
import {Metrics} from "./metrics.js";
import {Report} from "./report.js";
import {Sentences} from "./sentences.js";
import {post, inForeground} from "./server.js";
import {addedTo, listeners, rememberAdded, state, update} from "./state.js";

defineModule("compare-module", "Compare", Compare);
defineModule("corpus-report-module", "Corpus report", Report);
defineModule("sentences-module", "Sentences", Sentences);
defineModule("type-sentence-module", "Type your own", Editor);
defineModule("new-sentences-module", "New sentences", Generated);
defineModule("scores-module", "Metrics", Metrics);

const linkNamesModels = new URLSearchParams(location.search).has("models");
addHooks({
  async beforeStart(model, dataset) {
    const query = {model, dataset_name: dataset, interpreter: "compare", do_predict: 0};
    const {result} = await post("get_interpretations", query, [], {config: {action: "languages"}});
    Object.assign(languages, result);
  },
  onStart() {
    if (!linkNamesModels) lit.useModelsNow(modelsFor(languages.datasets[lit.dataset], lit.models));
    lit.watch(
      () => lit.selected,
      (selected) => selected && followSentence(selected),
    );
    lit.watch(() => lit.selected?.id, forgetSpans);
  },
  storedIn: addedTo,
  onAdd: rememberAdded,
  adjust: withSuitedModels,
});

/** A span belongs to the sentence that it was typed for, and to one that is compared with it. */
function forgetSpans() {
  if (lit.pinned) return;
  const entries = Object.entries(state.salience).map(([name, one]) => [name, {...one, Span: ""}]);
  update({salience: Object.fromEntries(entries)});
}

patchSalienceMaps({
  settings: {
    get: (method) => state.salience[method],
    set: (method, chosen) => update({salience: {...state.salience, [method]: chosen}}),
    listeners,
  },
  async request(datapoint, model, interpreter, config, signal) {
    const query = {model, interpreter, do_predict: 0};
    try {
      return await inForeground(post("get_interpretations", query, [datapoint], {config, signal}));
    } catch (error) {
      // A row's title is its key. LIT hides the title of a lone row.
      const empty = {tokens: [], salience: []};
      return [signal.aborted ? {} : {[error.message]: empty, "": empty}];
    }
  },
});

start();
