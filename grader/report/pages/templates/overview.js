"use strict";
// Layout is what makes a long table slow, so only the first rows are in the document until more are asked for.
const FIRST_ROWS = 100;
const table = document.querySelector("#students table");
const body = table.tBodies[0];
const headers = [...table.tHead.rows[0].cells];
const [controls, search, shown, more] = ["controls", "search", "shown", "more"].map((id) => document.getElementById(id));
const collator = new Intl.Collator(undefined, { numeric: true });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const students = [...body.rows].map((row) => ({
  row,
  keys: [...row.cells].map((cell) => cell.dataset.key ?? cell.textContent.trim()),
  text: folded([...row.cells].map((cell) => cell.textContent).join(" ")),
}));

function show(most = FIRST_ROWS) {
  const words = folded(search.value).split(/\s+/);
  const found = students.filter(({ text }) => words.every((word) => text.includes(word)));
  const rows = document.createDocumentFragment();
  body.replaceChildren();
  for (const { row } of found.slice(0, most)) rows.append(row);
  body.append(rows);
  more.hidden = found.length <= most;
  more.textContent = `Show all ${found.length}`;
  shown.textContent = `${found.length} of ${students.length} students${more.hidden ? "" : `, the first ${most} shown`}`;
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const column = header.cellIndex;
  const compare = "numeric" in header.dataset ? (a, b) => a - b : collator.compare;
  // A blank is no score, not a low one: it comes last either way.
  students.sort(({ keys: a }, { keys: b }) => !a[column] - !b[column] || sign * compare(a[column], b[column]));
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  show();
}

for (const header of headers) header.querySelector("button").addEventListener("click", () => sortBy(header));
search.addEventListener("input", () => show());
more.addEventListener("click", () => {
  show(Infinity);
  body.rows[FIRST_ROWS].querySelector("a").focus();
});
addEventListener("beforeprint", () => show(Infinity));
controls.hidden = false;
show();
