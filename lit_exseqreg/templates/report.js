const {examples, sentences} = JSON.parse(document.getElementById("evidence").textContent);
const dialog = document.querySelector("dialog");
const SIDES = {for: "Strongest for", against: "Strongest against", error: "The model's errors"};

// Everything from the corpus goes in as text nodes.
const element = (tag, ...children) => {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
};

const sentenceItem = ([, feature, kind, , effect, probability, other, row, positions]) => {
  const words = sentences[row].flatMap((word, at) => {
    const shown = kind === "words" && word === feature ? element("b", word) : word;
    return [positions.includes(at) ? element("mark", shown) : shown, " "];
  });
  const facts = [`effect ${effect > 0 ? "+" : ""}${effect.toFixed(4)}`,
    `probability ${probability.toFixed(3)}`, `sentence ${row}`];
  if (other) facts.push(`${dialog.dataset.other} ${other}`);
  const note = element("div", facts.join(" · "));
  note.className = "note";
  return element("li", ...words, note);
};

const show = ({label, feature, kind}) => {
  const found = examples.filter((row) => (!label || row[0] === label) && row[1] === feature
    && (!kind || row[2] === kind));
  const parts = [];
  for (const name of new Set(label ? [label] : found.map((row) => row[0]))) {
    for (const [side, heading] of Object.entries(SIDES)) {
      const items = found.filter((row) => row[0] === name && row[3] === side).map(sentenceItem);
      parts.push(element("h3", `${name}: ${heading.toLowerCase()}`),
        items.length ? element("ul", ...items) : element("p", "None."));
    }
  }
  dialog.querySelector("h2").textContent = feature;
  dialog.querySelector("div").replaceChildren(...parts.length ? parts : ["No sentence to show."]);
  dialog.showModal();
  dialog.scrollTop = 0;
};

document.addEventListener("click", ({target}) => {
  const holder = target.closest("[data-feature]");
  if (target === dialog) dialog.close();
  else if (holder) show({...holder.dataset, ...target.closest("[data-label]")?.dataset});
});

document.getElementById("search").oninput = ({target}) => {
  const wanted = target.value.trim().toLocaleLowerCase();
  for (const row of document.querySelectorAll("tr[data-feature]")) {
    row.hidden = !row.dataset.feature.toLocaleLowerCase().includes(wanted);
  }
};
