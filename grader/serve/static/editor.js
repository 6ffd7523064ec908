// The Ace editor, and the marks on its lines.
import { aceFolder } from "./api.js";
import { byId, element } from "./dom.js";

ace.config.set("useStrictCSP", true);
ace.config.set("basePath", aceFolder);
const { Range } = ace.require("ace/range");

export const editor = ace.edit(byId("editor"), {
  theme: { cssClass: "page-theme" }, // editor.css has it
  enableKeyboardAccessibility: true,
  textInputAriaLabel: "Your code",
  showFoldWidgets: false,
  showPrintMargin: false,
  displayIndentGuides: false,
  scrollPastEnd: 0.3,
});
editor.renderer.setScrollMargin(6, 0);
editor.commands.removeCommands(["showSettingsMenu", "openCommandPalette", "gotoline"]);
new ResizeObserver(() => editor.resize()).observe(editor.container);

export function newSession(name, text) {
  const session = ace.createEditSession(text, name.endsWith(".py") ? "ace/mode/python" : "ace/mode/text");
  session.setOptions({ tabSize: 4, wrap: true, useWorker: false });
  adoptStyleOf(text, session);
  return session;
}

function adoptStyleOf(text, session) {
  session.setNewLineMode(text.includes("\r\n") ? "windows" : "unix");
  session.setUseSoftTabs(!/^\t/m.test(text) || /^ {2}/m.test(text));
}

// The history ends here, or else one undo too many would wipe out what another editor wrote. The cursor stays.
export function replaceText(session, text) {
  const cursor = session.selection.getCursor();
  adoptStyleOf(text, session);
  session.setValue(text);
  session.selection.moveTo(cursor.row, cursor.column);
}

// Colours a block of Python outside the editor.
export function highlight(block) {
  ace.config.loadModule("ace/mode/python", ({ Mode }) => {
    const session = ace.createEditSession(block.textContent.trimEnd(), new Mode());
    const span = ({ type, value }) => element("span", { className: `ace_${type.replaceAll(".", " ace_")}` }, value);
    const rows = Array.from({ length: session.getLength() }, (_, row) => [...session.getTokens(row).map(span), "\n"]);
    block.replaceChildren(...rows.flat());
  });
}

const removers = [];

// Each mark has a `row` and a `className`, and may have a `label` to show below its line.
export function showMarks(marks) {
  const { session } = editor;
  for (const remove of removers.splice(0)) remove();
  for (const { row, className, label, title } of marks) {
    const marker = session.addMarker(new Range(row, 0, row, Infinity), className, "fullLine");
    session.addGutterDecoration(row, className);
    removers.push(() => session.removeMarker(marker), () => session.removeGutterDecoration(row, className));
    if (!label) continue;
    const el = element("div", { className: `line-label ${className}`, title }, label);
    const widget = session.widgetManager.addLineWidget({ row, el, rowCount: 1, fixedWidth: true });
    removers.push(() => session.widgetManager.removeLineWidget(widget));
  }
}

export function scrollTo(row) {
  const isInView = editor.getFirstVisibleRow() < row && row < editor.getLastVisibleRow() - 1;
  if (!isInView) editor.scrollToLine(row, true, false);
}

// The row that a line of the graded text has now, or -1 if that line was edited.
export function rowNow(graded, current, line) {
  const row = line - 1;
  const shift = current.length - graded.length;
  if (graded.slice(0, line).every((text, at) => text === current[at])) return row;
  if (graded.slice(row).every((text, at) => text === current[row + shift + at])) return row + shift;
  const rows = [...current.keys()].filter((at) => current[at].trim() === graded[row]?.trim());
  // If the graded text has this line several times, the nth of them is still the nth.
  const twins = [...graded.keys()].filter((at) => graded[at].trim() === graded[row]?.trim());
  return rows.length === twins.length ? (rows[twins.indexOf(row)] ?? -1) : -1;
}
