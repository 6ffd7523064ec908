// Text always enters the page as text. The only HTML is that of the server's templates.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const shownHtml = new WeakMap();

// Fills each element that `parts` names, if its content has changed. The focus stays where it was.
export function fill(parts, { always = false } = {}) {
  for (const [id, html] of Object.entries(parts)) {
    const part = byId(id);
    if (!always && shownHtml.get(part) === html) continue;
    shownHtml.set(part, html);
    keepingFocus(part, () => (part.innerHTML = html));
  }
}

export function keepingFocus(part, redraw) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  redraw();
  if (focused && !focused.isConnected) (byId(focused.id) ?? part).focus({ preventScroll: true });
}
