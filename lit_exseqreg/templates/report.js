const {examples, sentences} = JSON.parse(document.getElementById("evidence").textContent);
const dialog = document.querySelector("dialog");
const search = document.getElementById("search");
const SIDES = {for: "strongest for", against: "strongest against", error: "the model's errors"};

// Everything from the corpus goes in as text nodes.
const element = (tag, ...children) => {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
};

const sentenceItem = ({feature, kind, effect, probability, other, sentence, positions, start, end}) => {
  const words = sentences[sentence].flatMap((word, at) => {
    const shown = kind === "words" && word === feature ? element("b", word) : word;
    return [positions.includes(at) ? element("mark", shown) : shown, " "];
  });
  const text = element("div", ...words);
  text.className = "example";
  if (start !== undefined) Object.assign(text.dataset, {sentence, start, end});
  const facts = [`effect ${effect > 0 ? "+" : ""}${effect.toFixed(4)}`,
    `probability ${probability.toFixed(3)}`, `sentence ${sentence}`];
  if (other) facts.push(`${dialog.dataset.other} ${other}`);
  const note = element("div", facts.join(" · "));
  note.className = "note";
  return element("li", text, note);
};

const showExamples = ({label, feature, kind}) => {
  const found = examples.filter((one) => (!label || one.label === label) && one.feature === feature
    && (!kind || one.kind === kind));
  const parts = [];
  for (const name of new Set(found.map((one) => one.label))) {
    for (const [side, heading] of Object.entries(SIDES)) {
      const items = found.filter((one) => one.label === name && one.side === side).map(sentenceItem);
      if (items.length) parts.push(element("h3", `${name}: ${heading}`), element("ul", ...items));
    }
  }
  dialog.querySelector("h2").textContent = feature;
  dialog.querySelector("div").replaceChildren(
    ...parts.length ? parts : ["It has no measurable effect in any sentence."]);
  dialog.showModal();
  dialog.scrollTop = 0;
};

document.addEventListener("click", ({target}) => {
  const holder = target.closest("[data-feature]");
  if (target === dialog) dialog.close();
  else if (holder) showExamples({...holder.dataset, ...target.closest("[data-label]")?.dataset});
});

// Ignores case, accents and the kind of apostrophe, so that "istanbul" finds İstanbul and ISTANBUL.
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase()
  .replaceAll("ı", "i").replace(/[’‘ʼ]/g, "'");
const searchable = [...document.querySelectorAll("tr[data-search]")]
  .map((row) => ({row, text: fold((row.querySelector("td > .example") ?? row.cells[0]).textContent)}));
const errors = new Map([...document.querySelectorAll("tr[data-error]")]
  .map((row) => [row, JSON.parse(row.dataset.error)]));
const filters = [...document.querySelectorAll("select[data-filter]")];
const status = document.getElementById("error-count");
// The tags of the link that was last followed, other than those that a menu shows.
let linked = [];

const applyFilters = () => {
  const wanted = fold(search.value.trim());
  const tags = [...linked, ...filters.map(({value, dataset}) => value && `${dataset.filter} ${value}`)].filter(Boolean);
  for (const {row, text} of searchable) {
    row.hidden = !text.includes(wanted) || errors.has(row) && !tags.every((tag) => errors.get(row).includes(tag));
  }
  const shown = searchable.filter(({row}) => !row.hidden);
  document.getElementById("matches").textContent = !wanted ? ""
    : shown.length ? `${shown.length} rows; Enter goes to the first` : "no row has that";
  if (status) {
    const count = shown.filter(({row}) => errors.has(row)).length;
    status.textContent = `${count.toLocaleString("en")} of ${errors.size.toLocaleString("en")} rows`
      + (linked.length ? `, for ${linked.join(" and ")}` : "");
  }
  return shown;
};

document.addEventListener("click", ({target}) => {
  if (!target.dataset.show) return;
  linked = JSON.parse(target.dataset.show);
  search.value = "";
  for (const menu of filters) {
    const own = [...menu.options].find(({value}) => linked.includes(`${menu.dataset.filter} ${value}`));
    menu.value = own?.value ?? "";
    linked = linked.filter((tag) => tag !== `${menu.dataset.filter} ${menu.value}`);
  }
  applyFilters();
});
applyFilters();
for (const control of [search, ...filters]) control.oninput = applyFilters;
search.addEventListener("keydown", ({key}) => {
  if (key === "Enter") applyFilters()[0]?.row.scrollIntoView({block: "center"});
});
