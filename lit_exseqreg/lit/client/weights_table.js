// One kind of feature as a table: a row for each method and a column for each feature.

/** @import {Feature, Method, Probability, Row, Table} from "./types.js" */
/** @import {Pane} from "./pane.js" */
import {html} from "./lit_internals.js";
import {link} from "./module.js";
import {state, update} from "./state.js";

// In pixels, as in modules.css.
const [NAMES_WIDTH, LEAST_COLUMN, MOST_COLUMN, PADDING, GAP_COLUMN] = [136, 42, 130, 12, 20];
/** A change of probability below this hardly matters, however strong its colour. */
const SMALL_EFFECT = 0.01;
/** Shares above this are all shown as 1.0, so a reader sees them tie for first place. */
const TIED = 0.95;
const [MOST_NAMED, LONGEST_LABEL] = [3, 20];
/** In place of a probability, when the model rules out both labels of the question. */
const NEITHER = "neither";
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** @typedef {Feature & {index: number, width: number}} Column */
/** @typedef {(Column | null)[]} Band Columns side by side. `null` stands for some left out. */
/** @typedef {Row & {method: Method} & ReturnType<typeof scaled>} ScaledRow */

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);

/** "nominative case: no ending" is "nominative case" in a heading. @param {string} [meaning] */
const brief = (meaning) => meaning?.split(/[:;,]/)[0];

/** @param {Feature} feature */
function columnWidth({name, meaning}) {
  /** @type {(text: string | undefined, font: string) => number} */
  const measure = (text, font) => Object.assign(ruler, {font}).measureText(text ?? "").width;
  const widest = Math.max(
    measure(name, "bold 13px Arial, sans-serif"),
    measure(brief(meaning), "11px Arial, sans-serif"),
  );
  return Math.min(MOST_COLUMN, Math.max(LEAST_COLUMN, Math.ceil(widest) + PADDING));
}

/**
 * A method's weights as shares of its strongest, and the features that share first place.
 * @param {number[]} weights
 */
function scaled(weights) {
  const most = Math.max(0, ...weights.map(Math.abs));
  const shares = weights.map((weight) => (most ? weight / most : 0));
  return {
    shares,
    top: shares.findIndex((share) => Math.abs(share) === 1),
    firsts: shares.flatMap((share, index) => (Math.abs(share) > TIED ? [index] : [])),
  };
}

/**
 * Whether some methods take their strongest features to support or to oppose the label.
 * @param {ScaledRow[]} rows @param {number[]} indices @param {string} favoured
 */
function direction(rows, indices, favoured) {
  const signs = new Set(
    rows
      .filter(({method}) => method.signed)
      .flatMap(({shares}) => indices.map((index) => Math.sign(shares[index]))),
  );
  if (signs.size !== 1) return signs.size ? ", with opposite signs" : "";
  const label = favoured.length > LONGEST_LABEL ? "the label" : favoured;
  return `, as evidence ${signs.has(1) ? "for" : "against"} ${label}`;
}

/**
 * Which features most methods put first, which way those act, and what the others choose.
 * @param {ScaledRow[]} rows @param {Feature[]} features @param {string} favoured
 */
function agreement(rows, features, favoured) {
  const voters = rows.filter(({firsts}) => firsts.length);
  if (voters.length < 2) return "";
  const [backers] = voters
    .flatMap(({firsts}) => firsts)
    .map((index) => voters.filter(({firsts}) => firsts.includes(index)))
    .sort((one, other) => other.length - one.length);
  if (backers.length === 1) return "No two methods put the same one first.";
  const name = (/** @type {number} */ index) => features[index].quoted;
  const tied = backers[0].firsts.filter((one) => backers.every(({firsts}) => firsts.includes(one)));
  const best = tied.length > MOST_NAMED ? `the same ${tied.length}` : tied.map(name).join(" and ");
  const others = new Set(
    voters.filter((one) => !backers.includes(one)).map(({top}) => name(top)),
  );
  const all = voters.length > 2 ? `All ${voters.length}` : "Both";
  const who = others.size ? `${backers.length} of ${voters.length}` : all;
  const rest = others.size ? `; the rest ${[...others].join(" or ")}` : "";
  return `${who} methods put ${best} first${direction(backers, tied, favoured)}${rest}.`;
}

/**
 * The strongest columns that fit, in their order.
 * @param {Column[]} columns @param {ScaledRow[]} rows @param {number} room
 * @param {boolean} marksGaps
 */
function strongest(columns, rows, room, marksGaps) {
  const withGaps = (/** @type {Set<Column>} */ kept) =>
    columns.flatMap((column, at) => {
      if (kept.has(column)) return [column];
      return marksGaps && (at === 0 || kept.has(columns[at - 1])) ? [null] : [];
    });
  const strength = (/** @type {Column} */ {index, own}) => {
    const sizes = rows.map(({shares}) => Math.abs(shares[index]));
    return Math.max(0, ...sizes) + sum(sizes) / (rows.length || 1) + (own ? 0.5 : 0);
  };
  const kept = new Set();
  for (const column of columns.toSorted((one, other) => strength(other) - strength(one))) {
    kept.add(column);
    if (sum(withGaps(kept).map((one) => one?.width ?? GAP_COLUMN)) > room && kept.size > 1) {
      kept.delete(column);
      break;
    }
  }
  return withGaps(kept);
}

/** All the columns, wrapped like lines of text. @param {Column[]} columns @param {number} room */
function wrapped(columns, room) {
  /** @type {Column[][]} */
  const bands = [];
  for (const column of columns) {
    const last = bands.at(-1);
    if (last && sum([...last, column].map(({width}) => width)) <= room) last.push(column);
    else bands.push([column]);
  }
  return bands;
}

/**
 * @param {Feature[]} features @param {ScaledRow[]} rows
 * @param {{room: number, mostBands: number, isWords: boolean}} limits
 * @returns {Band[]}
 */
function layOut(features, rows, {room, mostBands, isWords}) {
  const columns = features.map((one, index) => ({...one, index, width: columnWidth(one)}));
  const [usual, apart] = [columns.filter((one) => !one.apart), columns.filter((one) => one.apart)];
  const all = [...usual, ...apart];
  const bands = wrapped(all, room);
  if (state.allColumns || bands.length <= mostBands) return bands;
  // A feature that is set apart is shown only if some method puts it first.
  const leading = apart.filter(({index}) => rows.some(({firsts}) => firsts.includes(index)));
  return [strongest([...usual, ...leading], rows, room, isWords)];
}

/**
 * Shows every column if they fit in `mostBands` bands of this `width`, and else the strongest.
 * @param {Pane} pane
 * @param {Table} table
 * @param {object} options
 * @param {number} options.width
 * @param {number} options.mostBands
 * @param {(kind: string, index: number) => void} options.remove For a click on a heading.
 * @param {boolean} options.isFolded Show only where the methods agree, and a link to the table.
 */
export function weightsTable(
  pane,
  {kind, title, features, methods, note},
  {width, mostBands, remove, isFolded},
) {
  const rows = pane.methods
    .filter(({name}) => methods.includes(name))
    .map((method) => {
      const row = pane.rows[kind]?.[method.name];
      return {method, ...row, ...scaled(row?.weights ?? [])};
    });
  const ready = rows.filter(({weights}) => weights);
  const measured = ready.find(({without}) => without);
  const bands = layOut(features, ready, {
    room: width - NAMES_WIDTH,
    mostBands,
    isWords: kind === "words",
  });
  const shown = bands.flat().filter((column) => column !== null);
  const hidden = features.filter((_, index) => !shown.some((column) => column.index === index));
  const whence = hidden.every(({apart}) => apart) ? ", from analyses that were not selected" : "";
  const isSmall = measured?.without?.every((after) => moved(measured, after) < SMALL_EFFECT);
  const {favoured = "", question} = pane.view ?? {};

  const heading = (/** @type {Column | null} */ column) =>
    column
      ? html`
    <th scope="col" class=${[column.own && "own", column.apart && "apart"].filter(Boolean).join(" ")}
      style="width: ${column.width}px">
      <button aria-pressed=${pane.isRemoved(kind, column.index)}
        title="${column.quoted}${column.meaning ? ` (${column.meaning})` : ""}. Click to remove it."
        @click=${() => remove(kind, column.index)}>
        <b>${column.name}</b>${column.meaning && html`<small>${brief(column.meaning)}</small>`}
      </button>
    </th>`
      : html`<th class="gap" style="width: ${GAP_COLUMN}px" title="Weaker words">⋯</th>`;
  const band = (/** @type {Band} */ columns) => {
    const widths = sum(columns.map((column) => column?.width ?? GAP_COLUMN));
    return html`
      <table class="weights" style="width: ${NAMES_WIDTH + widths}px">
        <thead><tr><td style="width: ${NAMES_WIDTH}px"></td>${columns.map(heading)}</tr></thead>
        <tbody>${rows.map((row) => methodRow(row, columns))}</tbody>
        <tfoot>${measuredRow(measured, columns, favoured, Boolean(question?.contrast))}</tfoot>
      </table>`;
  };
  const offer = hidden.length ? `Show ${hidden.length} more${whence}` : "Show only the strongest";
  const toggle = () => update({allColumns: !state.allColumns});
  const hasToggle = hidden.length || (state.allColumns && bands.length > mostBands);
  const opener = link("Show this table", () => update({openTable: kind}));
  const action = isFolded ? features.length && opener : hasToggle && link(offer, toggle);
  const hasGrey = !isFolded && shown.some(({apart}) => apart);
  return html`
    <div class="kind" data-kind=${kind}>
      <p><b>${title}</b>
        <span class="agreement">${agreement(ready, features, favoured)}</span>
        <span class="hint">${features.length ? "" : "There are none here."}
          ${isSmall ? `Removing any one moves the probability by less than ${SMALL_EFFECT}.` : ""}
          ${hasGrey ? "Grey tags are from analyses that were not selected." : ""}
          ${note}</span>
        ${action || ""}
      </p>
      ${features.length && !isFolded ? bands.map(band) : ""}
    </div>`;
}

/** @param {ScaledRow} row @param {Band} columns */
function methodRow({method, weights, shares, firsts, error}, columns) {
  const cell = (/** @type {Column | null} */ column) => {
    if (!column || !weights) return html`<td></td>`;
    const [weight, share] = [weights[column.index], shares[column.index]];
    const tone = !method.signed ? "unsigned" : share > 0 ? "supports" : "opposes";
    const size = Math.abs(share);
    const shown = (method.signed ? (share > 0 ? "+" : "−") : "") + size.toFixed(1);
    return html`<td class="${tone} ${size > 0.75 ? "strong" : ""}" style="--size: ${size}"
      data-weight=${weight} title="${method.title}, ${column.quoted}: ${Number(weight.toPrecision(3))}"
      >${size < 0.05 ? "" : shown}</td>`;
  };
  const waiting = html`<td colspan=${columns.length} class="waiting ${weights ? "none" : ""}"
    title=${error ?? ""}>${error ? "failed" : weights ? "no effect found" : "…"}</td>`;
  return html`
    <tr data-method=${method.name}>
      <th scope="row" title=${method.help}>${method.title}</th>${firsts.length ? columns.map(cell) : waiting}
    </tr>`;
}

/**
 * How far a removal moves the probability. NaN if that was not measured.
 * @type {(row: Row, after: Probability | null) => number}
 */
const moved = ({probability}, after) => (after === null ? NaN : Math.abs(+after - Number(probability)));

/** Two digits, without rounding a value between 0 and 1 to either. @param {Probability} value */
function rounded(value) {
  if (value === NEITHER) return value;
  if (value >= 0.995 && value < 1) return ">.99";
  return value > 0 && value < 0.005 ? "<.01" : value.toFixed(2);
}

/** @param {Probability} value */
const exact = (value) => (value === NEITHER ? "neither label" : value.toPrecision(4));

/**
 * @param {Row | undefined} row @param {Band} columns @param {string} favoured
 * @param {boolean} hasContrast
 */
function measuredRow(row, columns, favoured, hasContrast) {
  const before = row?.probability ?? NEITHER;
  const among = hasContrast ? ", among the labels in the question," : "";
  const help = `The model's probability of ${favoured}${among} when this feature alone is removed.`;
  const cell = (/** @type {Column | null} */ column) => {
    const after = (column && row?.without?.[column.index]) ?? null;
    if (!row || !column || after === null) return html`<td></td>`;
    const isMoved = after !== before && !(moved(row, after) < 0.1);
    return html`<td class=${isMoved ? "moved" : ""}
      title="${exact(after)} without ${column.quoted}, and ${exact(before)} with it"
      >${rounded(after)}</td>`;
  };
  return html`
    <tr class="measured">
      <th scope="row" title=${help}>
        ${row ? `Without it, ${rounded(before)} becomes` : html`&nbsp;`}
      </th>
      ${columns.map(cell)}
    </tr>`;
}
