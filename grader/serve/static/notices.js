// Messages above the page. A key names each, so that a newer one takes the place of the older.
import { byId, element } from "./dom.js";

const shown = new Map();

// `actions` maps the label of each button to its function. Without any, the notice can be closed.
export function notify(key, text, actions = { Close: () => dismiss(key) }, details = null) {
  if (shown.get(key)?.firstChild.textContent === text && !details) return;
  dismiss(key);
  const buttons = Object.entries(actions).map(([label, onclick]) => element("button", { onclick }, label));
  const notice = element("div", {}, element("span", {}, text), ...buttons, details ?? "");
  shown.set(key, notice);
  byId("notices").append(notice);
}

export function dismiss(key) {
  const hadFocus = shown.get(key)?.contains(document.activeElement);
  shown.get(key)?.remove();
  shown.delete(key);
  if (hadFocus) byId("editor").querySelector("textarea").focus();
}
