// Which models read a sentence, and whether they are of its language.

/** @import {Datapoint} from "./types.js" */
import {lit} from "./lit_internals.js";
import {state, update} from "./state.js";

/** @typedef {string | null | undefined} Language A code such as `tr`, if the language is known. */

/** @type {Record<"models" | "datasets", Record<string, Language>>} */
export const languages = {models: {}, datasets: {}};

/** @param {Language} code */
export const languageName = (code) => new Intl.DisplayNames("en", {type: "language"}).of(`${code}`);

/** A typed sentence has its own, which is `null` if it could not be told. @param {Datapoint} one */
export const languageOf = ({meta}) =>
  meta.language === undefined ? languages.datasets[lit.dataset] : meta.language;

/** @type {(model: string, language: Language) => boolean} */
export const suits = (model, language) =>
  !language || (languages.models[model] ?? language) === language;

/** The loaded models that can read the dataset's sentences. */
export const usableModels = () =>
  Object.keys(languages.models).filter((one) => lit.datasetsFor(one).includes(lit.dataset));

/**
 * The models themselves, unless a lone one does not suit the language and another does.
 * Two models are compared on purpose.
 * @type {(language: Language, models: string[]) => string[]}
 */
export function modelsFor(language, models) {
  if (models.length !== 1 || suits(models[0], language)) return models;
  const all = usableModels();
  const better =
    all.find((one) => languages.models[one] === language) ?? all.find((one) => suits(one, language));
  return better ? [better] : models;
}

/**
 * A switch of dataset brings a model for its language, unless models were chosen with it.
 * @param {{models?: string[], dataset?: string}} settings
 */
export function withSuitedModels(settings) {
  const {models = lit.models, dataset = lit.dataset} = settings;
  if (dataset === lit.dataset || String(models) !== String(lit.models)) return settings;
  return {...settings, models: modelsFor(languages.datasets[dataset], models)};
}

/** The model that was chosen for this sentence alone, if any. @param {Datapoint} datapoint */
export const ownModel = ({id}) =>
  state.readers[id] in languages.models ? state.readers[id] : undefined;

/** The sentence's own model, or else the ticked ones. @param {Datapoint} datapoint */
export function modelsOf(datapoint) {
  const own = ownModel(datapoint);
  return own ? [own] : lit.models;
}

/**
 * Gives one sentence a model of its own. With `""` or the ticked model, it follows the top bar.
 * @type {(datapoint: Datapoint, model: string) => void}
 */
export function setModel({id}, model) {
  const readers = {...state.readers, [id]: model};
  if (!model || model === String(lit.models)) delete readers[id];
  update({readers});
}
