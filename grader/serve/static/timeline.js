// Zooming a timeline, and going from a bar to its line.
import { get } from "./api.js";
import { markPlaces, reveal } from "./code.js";
import { byId, fill } from "./dom.js";
import { focusIn } from "./keyboard.js";

const BAR = "rect[role=button]";
const all = (selector) => [...(byId("timelines")?.querySelectorAll(selector) ?? [])];

// The chosen bar stays in view. Without one, the left edge stays.
export async function zoomTo(exercise, check, zoom) {
  const part = byId("timelines");
  const { parts } = await get(exercise, "timelines", { check, zoom });
  if (!part.isConnected) return;
  const { scrollLeft, scrollWidth } = all(".bars").at(-1);
  const chosen = all(BAR).findIndex((bar) => bar.ariaCurrent);
  const hadFocus = document.activeElement.matches(BAR);
  fill(parts, { always: true });
  for (const frame of all(".bars")) frame.scrollLeft = (scrollLeft / scrollWidth) * frame.scrollWidth;
  const bar = all(BAR)[chosen];
  if (!bar) return;
  choose(bar);
  bar.scrollIntoView({ block: "nearest", inline: "center" });
  if (hadFocus) focusIn(bar);
}

function choose(bar) {
  for (const each of all("[aria-current]")) each.ariaCurrent = null;
  bar.ariaCurrent = "true";
  const { file, line } = bar.dataset;
  byId("chosen-bar").textContent = bar.textContent + (file ? "" : ". No line of yours is known to have started it.");
  markPlaces("bar", file ? [{ file, line, className: "chosen" }] : []);
  if (file) reveal(bar.dataset);
}

const details = byId("details");
details.addEventListener("focusin", ({ target }) => target.matches(BAR) && choose(target));
details.addEventListener("click", ({ target }) => {
  if (!target.matches(BAR)) return;
  choose(target);
  reveal(target.dataset, { focus: true });
});
details.addEventListener("keydown", (event) => {
  if (!event.target.closest("#timelines") || event.ctrlKey || event.metaKey) return;
  if (event.target.matches(BAR) && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    reveal(event.target.dataset, { focus: true });
  }
  all("[data-key]").find((button) => button.dataset.key.includes(event.key))?.click();
});
// Two timelines show the same stretch of time.
details.addEventListener(
  "scroll",
  ({ target }) => {
    if (!target.matches(".bars")) return;
    const share = target.scrollLeft / target.scrollWidth;
    for (const other of all(".bars")) {
      if (Math.abs(other.scrollLeft - share * other.scrollWidth) > 2) other.scrollLeft = share * other.scrollWidth;
    }
  },
  { capture: true },
);
