// The line above a sentence that says which model reads it, where that could be a surprise.

/** @import {Pane} from "./pane.js" */
import {
  languageName,
  languageOf,
  languages,
  modelsFor,
  modelsOf,
  ownModel,
  setModel,
  suits,
  usableModels,
} from "./languages.js";
import {html, lit} from "./lit_internals.js";
import {link} from "./module.js";

/** @param {Pane} pane */
export function modelNotice({model, datapoint}) {
  const [language, trainedOn] = [languageOf(datapoint), languages.models[model]];
  const offer = (/** @type {string[]} */ models) =>
    models
      .filter((one) => !modelsOf(datapoint).includes(one))
      .map((one) => {
        const use = () => (datapoint.meta.added ? setModel(datapoint, one) : lit.use({models: [one]}));
        return html` ${link(`Use ${one}`, use)}`;
      });
  if (!suits(model, language)) {
    return html`
      <p class="problem">
        This text does not look like ${languageName(trainedOn)}, which ${model} was trained on.
        ${offer(modelsFor(language, [model]))}
      </p>`;
  }
  const isUnsure = datapoint.meta.language === null && trainedOn;
  const rivals = usableModels().filter((one) => !suits(one, trainedOn));
  if (isUnsure && rivals.length && !ownModel(datapoint)) {
    return html`
      <p class="problem">The language of this text is not clear, so it goes to ${model}.${offer(rivals)}</p>`;
  }
  return (
    ownModel(datapoint) &&
    html`<p class="hint reader">This sentence has its own model: ${model}.${offer(lit.models)}</p>`
  );
}
