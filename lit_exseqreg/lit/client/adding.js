// Adding a sentence to the dataset, and finding the entity that its edit is about.

/** @import {Data, Datapoint, Span, Tagged} from "./types.js" */
/** @import {Language} from "./languages.js" */
import {modelsOf, ownModel, setModel} from "./languages.js";
import {lit} from "./lit_internals.js";
import {call, post} from "./server.js";
import {update} from "./state.js";

/** Some fields as a datapoint that is in no dataset. @param {Data} data @returns {Datapoint} */
export function draftOf(data) {
  const empty = lit.emptyDatapoint();
  return {...empty, data: {...empty.data, ...data, _id: "", _meta: empty.meta}};
}

/**
 * Adds a sentence and selects it.
 * @param {Data} data
 * @param {object} options
 * @param {Datapoint} [options.parent] What it was made from, which is then shown beside it.
 * @param {string} [options.model] Its own model. By default its parent's.
 * @param {Language} [options.language] By default its parent's.
 * @param {boolean} [options.keepsQuestion] If not, Compare turns to the entity that was edited.
 */
export async function addSentence(data, options) {
  const {parent, language = parent?.meta.language, keepsQuestion} = options;
  /** @type {Datapoint[]} */
  const [added] = await post("annotate_new_data", {}, [draftOf(data)]);
  added.meta = {added: true, parentId: parent?.id, language};
  setModel(added, options.model ?? (parent && ownModel(parent)) ?? "");
  const focus = parent && !keepsQuestion && (await editedEntity(parent, added));
  lit.add([added]);
  lit.pin(parent?.id);
  lit.select(added.id);
  update({removed: {}, ...(focus && {focus})});
}

/**
 * Of the entities that only one of two sentences has, the one nearest to their first difference.
 * @param {Datapoint} parent
 * @param {Datapoint} added
 */
async function editedEntity(parent, added) {
  const [[model], datapoints] = [modelsOf(added), [added, parent]];
  /** @type {{rows: Tagged[]}} */
  const {rows} = await call("tag", model, datapoints);
  const texts = rows.map(({text}) => [...text]);
  const same = texts[0].findIndex((letter, at) => letter !== texts[1][at]);
  const edit = same < 0 ? texts[0].length : same;
  const entities = rows.map(({predicted}, side) =>
    predicted.flatMap(({span, label}) =>
      span ? [{id: datapoints[side].id, span, key: `${texts[side].slice(...span)} ${label}`}] : [],
    ),
  );
  const distance = (/** @type {{span: Span}} */ {span}) =>
    Math.max(span[0] - edit, edit - span[1], 0);
  const [nearest] = entities
    .flatMap((own, side) => own.filter(({key}) => entities[1 - side].every((one) => one.key !== key)))
    .sort((one, other) => distance(one) - distance(other));
  return nearest && {id: nearest.id, model, span: nearest.span};
}
