// A click on a heading sorts by it. A cell's `data-value` comes before its text.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.tabIndex = 0;
    heading.addEventListener("keydown", (event) => event.key === "Enter" && heading.click());
    heading.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[column].dataset.value ?? row.cells[column].textContent;
      const number = (row) => parseFloat(text(row).replaceAll(",", ""));
      const compare = heading.classList.contains("number")
        ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b))
        : (a, b) => sign * text(a).localeCompare(text(b));
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
    };
  });
}
