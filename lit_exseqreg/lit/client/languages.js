// Keeps a text from being given, unnoticed, to a model of another language.

import {lit} from "./lit_internals.js";
import {state, update} from "./state.js";

/** The language of each of the `models` and `datasets`, or null where it is not known. */
export const languages = {models: {}, datasets: {}};

export const languageOf = (datapoint) => datapoint.meta.language ?? languages.datasets[lit.dataset];

export const suits = (model, language) =>
  !language || [null, undefined, language].includes(languages.models[model]);

/** The model itself if it suits the language or none does, and otherwise one that suits it. */
export function modelFor(language, model) {
  const all = Object.keys(languages.models).filter((one) =>
    lit.datasetsFor(one).includes(lit.dataset),
  );
  if (suits(model, language)) return model;
  return (
    all.find((one) => languages.models[one] === language) ??
    all.find((one) => suits(one, language)) ??
    model
  );
}

/** Two models are compared on purpose, so only a lone one is replaced. */
export const modelsFor = (language, models) =>
  models.length === 1 ? [modelFor(language, models[0])] : models;

/** A switch of dataset brings a model for its language, unless models were chosen with it. */
export function withSuitedModels(settings) {
  const {models = lit.models, dataset = lit.dataset} = settings;
  const before = state.chosenModels ?? lit.models;
  if (String(models) !== String(lit.models)) {
    update({chosenModels: null});
  } else if (dataset !== lit.dataset) {
    update({chosenModels: null});
    return {...settings, models: modelsFor(languages.datasets[dataset], before)};
  }
  return settings;
}

/** Lets another model stand in while an added sentence in its language is selected. */
export function followSentence(datapoint) {
  const chosen = state.chosenModels ?? lit.models;
  const language = datapoint.meta.language;
  const models =
    language === languages.datasets[lit.dataset] ? chosen : modelsFor(language, chosen);
  if (String(models) === String(lit.models)) return;
  update({chosenModels: String(models) === String(chosen) ? null : chosen});
  lit.useModelsNow(models);
}
