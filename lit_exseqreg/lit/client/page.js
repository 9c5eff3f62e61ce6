// The entry point: registers our modules with LIT, and starts it.

import {Compare} from "./compare.js";
import {Editor} from "./editor.js";
import {hasStarted} from "./fallback.js";
import {Generated} from "./generated.js";
import {languages, modelsFor, withSuitedModels} from "./languages.js";
import {addHooks, defineModule, lit, start} from "./lit_internals.js";
import {Metrics} from "./metrics.js";
import {Report} from "./report.js";
import {forgetSpans} from "./salience.js";
import {Sentences} from "./sentences.js";
import {post} from "./server.js";
import {addedTo, rememberAdded, restore, update} from "./state.js";

defineModule("compare-module", "Compare", Compare);
defineModule("corpus-report-module", "Corpus report", Report);
defineModule("sentences-module", "Sentences", Sentences);
defineModule("type-sentence-module", "Type your own", Editor);
defineModule("new-sentences-module", "New sentences", Generated);
defineModule("scores-module", "Metrics", Metrics);

const linkNamesModels = new URLSearchParams(location.search).has("models");
addHooks({
  async beforeStart(model, dataset) {
    const query = {model, dataset_name: dataset, interpreter: "compare"};
    const {result} = await post("get_interpretations", query, [], {config: {action: "languages"}});
    Object.assign(languages, result);
    await restore();
  },
  onStart() {
    if (!linkNamesModels) lit.useModelsNow(modelsFor(languages.datasets[lit.dataset], lit.models));
    lit.watch(() => lit.selected?.id, forgetSpans);
    // A finding belongs to one model's report on one dataset.
    lit.watch(
      () => `${lit.dataset} ${lit.models[0]}`,
      () => update({finding: ""}),
    );
    // The link must hold the sentences in view.
    lit.watch(
      () => `${lit.pinned?.id} ${lit.selected?.id}`,
      () => update(),
    );
    // The modules are first drawn after this.
    setTimeout(hasStarted);
  },
  storedIn: addedTo,
  onAdd: rememberAdded,
  adjust: withSuitedModels,
});

start();
