const table = document.getElementById("cases");
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const descending = heading.ariaSort === "ascending";
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.ariaSort = descending ? "descending" : "ascending";
  const compare = (a, b) => "value" in a.dataset
    ? a.dataset.value - b.dataset.value
    : collator.compare(a.textContent, b.textContent);
  const rows = [...table.tBodies[0].rows];
  rows.sort((a, b) => (descending ? -1 : 1) * compare(a.cells[column], b.cells[column]));
  rows.forEach((row) => table.tBodies[0].append(row));
}));
