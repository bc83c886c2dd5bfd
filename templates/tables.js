// Sorts and filters tables. Only the rows on show are in the page, since laying out thousands takes seconds.
const collator = new Intl.Collator("en", { numeric: true });
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

document.querySelectorAll("table.sortable").forEach((table, number) => {
  const headers = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  const all = [...body.rows];
  const limit = Number(table.dataset.shown);
  const kindColumn = table.dataset.kinds;
  const text = (row, column) => row.cells[column].textContent.replaceAll("\u00a0", " ");

  // The sorting and filters are kept while the reader visits another page. If the browser refuses storage, they reset.
  const key = `ctfrac ${location.pathname} ${number}`;
  const state = { name: "", kind: "", column: null, sign: 1, whole: false };
  try { Object.assign(state, JSON.parse(sessionStorage.getItem(key))); } catch {}

  const label = `Filter by ${headers[0].textContent.toLowerCase()}`;
  const search = element("input", { type: "search", placeholder: label, ariaLabel: label, value: state.name });
  const kinds = element("select", { hidden: !kindColumn });
  if (kindColumn) {
    kinds.ariaLabel = headers[kindColumn].textContent;
    const names = [...new Set(all.map((row) => text(row, kindColumn)))].sort();
    kinds.append(new Option(`Any ${kinds.ariaLabel.toLowerCase()}`, ""), ...names.map((name) => new Option(name)));
    kinds.value = state.kind = names.includes(state.kind) ? state.kind : "";
  }
  const count = element("output");
  const more = element("button", { textContent: "Show all" });
  table.before(search, kinds, count, more);

  const sorted = (rows) => {
    if (state.column === null) return rows;
    const numeric = headers[state.column].classList.contains("number");
    const value = (row) => (numeric ? parseFloat(row.cells[state.column].dataset.value) : text(row, state.column));
    const order = numeric
      ? (a, b) => isNaN(a) - isNaN(b) || state.sign * (a - b)
      : (a, b) => state.sign * collator.compare(a, b);
    return rows.map((row) => [value(row), row]).sort((a, b) => order(a[0], b[0])).map((pair) => pair[1]);
  };

  const update = (change) => {
    Object.assign(state, change);
    try { sessionStorage.setItem(key, JSON.stringify(state)); } catch {}
    const name = state.name.trim().toLowerCase();
    const matches = (row) => text(row, 0).toLowerCase().includes(name) && (!state.kind || text(row, kindColumn) === state.kind);
    const rows = sorted(all.filter(matches));
    body.replaceChildren();
    for (const row of state.whole ? rows : rows.slice(0, limit)) body.append(row);
    table.classList.add("scripted");
    count.value = `Showing ${body.rows.length} of ${rows.length}` + (rows.length < all.length ? ` that match, among ${all.length}` : "");
    more.hidden = body.rows.length === rows.length;
    headers.forEach((header, column) => {
      header.ariaSort = column !== state.column ? null : state.sign > 0 ? "ascending" : "descending";
    });
  };

  search.addEventListener("input", () => update({ name: search.value }));
  kinds.addEventListener("change", () => update({ kind: kinds.value }));
  more.addEventListener("click", () => update({ whole: true }));
  headers.forEach((header, column) =>
    header.addEventListener("click", () => update({ column, sign: state.column === column ? -state.sign : 1 })));
  update({});
});
