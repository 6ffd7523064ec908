// Moving through the page by keyboard, and resizing its panes.
import { byId } from "./dom.js";

const GROUP = "[role=toolbar], [role=tablist]";
const ITEM = "a, button, [role=button]";

// A group is one stop for the Tab key, and the arrow keys move within it.
export function focusIn(item) {
  for (const each of item.closest(GROUP).querySelectorAll(ITEM)) each.tabIndex = each === item ? 0 : -1;
  item.focus();
}

function moveInGroup(event) {
  const items = [...event.target.closest(GROUP).querySelectorAll(ITEM)];
  const at = items.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  const item = items.at(to % items.length);
  focusIn(item);
  if (item.matches("[role=tab], [aria-pressed]")) item.click();
}

function moveToNextPane(event) {
  event.preventDefault();
  const stops = [
    ["exercises", "[aria-current]"],
    ["notices", "button"],
    ["guide", "[role=tabpanel]:not([hidden])"],
    ["code", "textarea"],
    ["checks", "[tabindex='0']"],
    ["details", null],
  ].map(([id, inner]) => ({ pane: byId(id), stop: inner ? byId(id).querySelector(inner) : byId(id) }));
  const present = stops.filter(({ stop }) => stop);
  const at = present.findIndex(({ pane }) => pane.contains(document.activeElement));
  present.at((event.shiftKey ? Math.max(at, 0) - 1 : at + 1) % present.length).stop.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "F6") moveToNextPane(event);
  else if (event.target.closest(GROUP)) moveInGroup(event);
});

function makeSplitter(splitter, property, initial) {
  const isVertical = splitter.ariaOrientation === "vertical";
  const moveTo = (percent) => {
    splitter.ariaValueNow = Math.round(Math.min(80, Math.max(15, percent)) * 10) / 10;
    splitter.parentElement.style.setProperty(property, `${splitter.ariaValueNow}%`);
  };
  moveTo(initial);
  splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
  splitter.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!splitter.hasPointerCapture(pointerId)) return;
    const { x, y, width, height } = splitter.parentElement.getBoundingClientRect();
    moveTo(100 * (isVertical ? (clientX - x) / width : (clientY - y) / height));
  };
  splitter.onkeydown = ({ key }) => {
    const change = { ArrowLeft: -4, ArrowUp: -4, ArrowRight: 4, ArrowDown: 4 }[key];
    if (change) moveTo(Number(splitter.ariaValueNow) + change);
  };
}

makeSplitter(byId("guide-splitter"), "--guide-width", 32);
makeSplitter(byId("code-splitter"), "--code-height", 48);
