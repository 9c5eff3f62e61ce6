// The shapes of what LIT and the Python side send. Only the type checker reads this file.

/** @typedef {[number, number]} Span Where some words start and end, in code points. */
/** @typedef {{value: string, title: string}} Choice */
/** @typedef {Record<string, any>} Data A datapoint's fields, which depend on the dataset. */

/**
 * @typedef {object} Datapoint
 * @property {string} id
 * @property {Data} data
 * @property {{added?: boolean, parentId?: string, language?: string | null}} meta
 */

/**
 * What Compare asks every method, as `PageQuestion` in lit/questions.py.
 * @typedef {object} Question
 * @property {Span | null} [span]
 * @property {string} [label]
 * @property {string} [contrast]
 * @property {string} [task]
 * @property {boolean} [published]
 * @property {number | null} [at]
 */

/**
 * The question that the user last put, and to which sentence and model. `places` has the words that
 * were in question in each sentence in view, by its id.
 * @typedef {Question & {id?: string, model?: string, places?: Record<string, Question>}} Focus
 */

/** @typedef {{name: string, title: string, help: string, on: boolean}} Switch A method or a kind of feature. */
/** @typedef {Switch & {signed: boolean, answers: boolean, priority: number}} Method */
/** @typedef {{first: number, last: number}} Words A run of words, by their positions. */
/** @typedef {Words & {status: string, caption: string, help: string}} Mark */
/** @typedef {{text: string, gap: string, start: number, end: number, analysis: string | null}} Word */
/** @typedef {{name: string, quoted: string, own: boolean, meaning?: string, apart?: boolean}} Feature */
/** @typedef {{kind: string, title: string, features: Feature[], methods: string[], note: string}} Table */

/**
 * The answer to the action `ask`. Without a `region`, nothing is explained and the lists are empty.
 * @typedef {object} View
 * @property {string} text
 * @property {Word[]} words
 * @property {Mark[]} marks
 * @property {boolean} disambiguates
 * @property {boolean} mayPrepare Whether the model may be asked ahead about the next sentence.
 * @property {{start: number, end: number, next: number | null, length: number, differs: boolean}} [passage]
 * @property {string} headline
 * @property {Question} question
 * @property {Switch[]} kinds
 * @property {Table[]} tables
 * @property {Method[]} methods
 * @property {Words & {whole: boolean}} [region]
 * @property {Choice[]} [labels]
 * @property {Choice[]} [contrasts]
 * @property {string} [favoured] What a positive weight supports.
 * @property {boolean} [isGiven] Whether that is the model's answer.
 * @property {string} [share]
 * @property {number | null} [causePriority]
 */

/**
 * One line of the answer in words. `sentence` is an edited datapoint that `link` offers to add.
 * @typedef {object} Statement
 * @property {string} text
 * @property {string} [topic]
 * @property {boolean} [found]
 * @property {boolean} [gold] Whether the edit gives the gold answer.
 * @property {Data | null} [sentence]
 * @property {string | null} [link]
 * @property {Example[]} [examples]
 */

/** @typedef {{text: string, span: Span, label: string}} Example A training sentence. */
/** @typedef {number | "neither"} Probability */

/**
 * The answer to the action `weights`, or its `error`.
 * @typedef {object} Row
 * @property {number[]} [weights]
 * @property {Probability} [probability]
 * @property {(Probability | null)[]} [without]
 * @property {Statement[]} [statements]
 * @property {string} [error]
 */

/**
 * A sentence's row in the list, from the action `tag`.
 * @typedef {object} Tagged
 * @property {string} text
 * @property {boolean} hasGold
 * @property {{span: Span | null, label: string}[]} predicted
 * @property {{kind: string, span: Span | null, caption: string}[]} mistakes
 * @property {string} [failure] Why the model gave no answer.
 */

/**
 * One of the report's findings. `spans` has a mistake in each of its sentences, by their rows.
 * @typedef {{title: string, points: number | null, spans: Record<number, Span | null>}} Finding
 */

/** @typedef {{tokens: string[], salience: number[]}} SalienceRow */

export {};
