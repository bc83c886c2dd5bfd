// The style sheet hides the rows after these, since laying out thousands takes seconds.
const SHOWN = 200;
const collator = new Intl.Collator("en", { numeric: true });

for (const table of document.querySelectorAll("table.sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  const search = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const more = document.createElement("button");
  let rows = [...body.rows];

  const count = () => {
    more.hidden = body.rows.length <= SHOWN || table.classList.contains("whole");
    more.textContent = `Showing ${SHOWN} of ${body.rows.length} rows: show all`;
  };
  const refill = () => {
    const wanted = search.value.toLowerCase();
    body.replaceChildren();
    for (const row of rows) if (row.textContent.toLowerCase().includes(wanted)) body.append(row);
    count();
  };
  search.addEventListener("input", refill);
  more.addEventListener("click", () => { table.classList.add("whole"); count(); });
  if (rows.length > SHOWN) table.before(search, more);
  count();

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const numeric = header.classList.contains("number");
    const key = (cell) => numeric ? parseFloat(cell.dataset.value) : cell.textContent;
    const order = numeric ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) : (a, b) => sign * collator.compare(a, b);
    rows = rows.map((row) => [key(row.cells[column]), row]).sort((a, b) => order(a[0], b[0])).map((pair) => pair[1]);
    refill();
  }));
}
