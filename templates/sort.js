const collator = new Intl.Collator("en", { numeric: true });
for (const table of document.querySelectorAll("table.sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const numeric = header.classList.contains("number");
    const key = (cell) => numeric ? parseFloat(cell.dataset.value) : cell.textContent;
    const order = numeric ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) : (a, b) => sign * collator.compare(a, b);
    const keyed = rows.map((row) => [key(row.cells[column]), row]).sort((a, b) => order(a[0], b[0]));
    table.tBodies[0].replaceChildren();
    for (const [, row] of keyed) table.tBodies[0].append(row);
  }));
}
