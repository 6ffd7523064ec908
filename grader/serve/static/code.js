// The pane with the files of one exercise: its tabs, and where the result points into them.
import { buffersOf, events } from "./buffers.js";
import { byId, element, keepingFocus } from "./dom.js";
import { editor, newSession, rowNow, scrollTo, showMarks } from "./editor.js";

const NO_FILE = newSession("", "");
const lastName = new Map(); // of the file that each exercise showed
let exercise, shownTabs, shownMarks;
let gradedLines = new Map();
const marks = { findings: [], threads: [], bar: [] };

const bufferNamed = (name) => buffersOf(exercise).find((buffer) => buffer.name === name);
const current = () => bufferNamed(lastName.get(exercise)) ?? buffersOf(exercise)[0];
const linesOf = (buffer) => buffer.session.getDocument().getAllLines();

export function showExercise(id) {
  exercise = id;
  setGraded({}, []);
}

export function showFile(name) {
  lastName.set(exercise, name);
  redraw();
}

export function setGraded(sources, findings) {
  gradedLines = new Map(Object.entries(sources).map(([name, text]) => [name, text.split(/\r\n|\r|\n/)]));
  Object.assign(marks, { findings, threads: [], bar: [] });
  redraw();
}

// A place is a file and a line of the graded text.
export function markPlaces(kind, places) {
  marks[kind] = places;
  redraw();
}

export function reveal(place, { focus = false } = {}) {
  if (!bufferNamed(place.file)) return;
  showFile(place.file);
  const found = rowOf(place);
  const row = found < 0 ? place.line - 1 : found;
  scrollTo(row);
  if (!focus) return;
  editor.selection.moveTo(row, Math.max(0, editor.session.getLine(row).search(/\S/)));
  editor.focus();
}

function rowOf({ file, line }) {
  const lines = linesOf(bufferNamed(file));
  return rowNow(gradedLines.get(file) ?? lines, lines, Number(line));
}

function redraw() {
  const buffer = current();
  const session = buffer?.session ?? NO_FILE;
  if (editor.session !== session) {
    showMarks([]);
    shownMarks = null;
    editor.setSession(session);
  }
  editor.setReadOnly(!buffer || Boolean(buffer.readOnly && !buffer.isUnsaved));
  Object.assign(byId("read-only"), { hidden: !buffer?.readOnly, textContent: buffer?.readOnly ?? "" });
  const unsaved = buffersOf(exercise).filter((each) => each.isUnsaved);
  const isStuck = unsaved.some((each) => each.failed);
  byId("saved").textContent = isStuck ? "✗ Not saved" : unsaved.length ? "Saving…" : "Saved";
  byId("saved").className = isStuck ? "bad" : "muted";
  byId("stale").hidden = ![...gradedLines].some(([name, lines]) => differs(bufferNamed(name), lines));
  drawTabs(buffer);
  drawMarks(buffer);
}

function differs(buffer, lines) {
  return buffer && !buffer.readOnly && linesOf(buffer).join("\n") !== lines.join("\n");
}

function drawTabs(chosen) {
  const lastPart = ({ name }) => name.split("/").pop();
  const lastParts = buffersOf(exercise).map(lastPart);
  const tabs = buffersOf(exercise).map((buffer) => {
    const isUnique = lastParts.filter((part) => part === lastPart(buffer)).length === 1;
    const isBlamed = marks.findings.some((mark) => mark.blamed && mark.file === buffer.name);
    const tab = element("button", { id: `file-${buffer.name}`, role: "tab", title: buffer.name });
    tab.append(isUnique ? lastPart(buffer) : buffer.name);
    Object.assign(tab, { ariaSelected: buffer === chosen, tabIndex: buffer === chosen ? 0 : -1 });
    Object.assign(tab.dataset, { action: "show-file", file: buffer.name });
    if (buffer.readOnly) tab.append(" ", element("small", {}, "read-only"));
    if (isBlamed) tab.append(" ", element("b", { className: "bad", role: "img", ariaLabel: "has a mistake" }, "✗"));
    return tab;
  });
  const html = tabs.map((tab) => tab.outerHTML).join();
  if (html === shownTabs) return;
  shownTabs = html;
  keepingFocus(byId("files"), () => byId("files").replaceChildren(...tabs));
  tabs.find((tab) => !tab.tabIndex)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function drawMarks(buffer) {
  const placed = Object.values(marks)
    .flat()
    .filter((mark) => mark.file === buffer?.name)
    .map((mark) => ({ ...mark, row: rowOf(mark) }))
    .filter((mark) => mark.row >= 0);
  const key = JSON.stringify(placed);
  if (key === shownMarks) return;
  shownMarks = key;
  showMarks(placed);
}

events.addEventListener("change", redraw);
events.addEventListener("edit", () => requestAnimationFrame(redraw));
