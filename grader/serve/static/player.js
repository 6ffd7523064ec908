// Stepping through a race or a deadlock. The server has drawn every step, and one is shown.
import { markPlaces, reveal } from "./code.js";
import { byId } from "./dom.js";

const STEP_MS = 1400;
let timer = null;

export function resetPlayer() {
  pause();
  if (byId("player")) showStep(1, { follow: false });
}

export function stepBy(steps) {
  pause();
  showStep(byId("step").valueAsNumber + steps);
}

export function playOrPause() {
  if (timer) return pause();
  const isAtEnd = () => byId("step").value === byId("step").max;
  showStep(isAtEnd() ? 1 : byId("step").valueAsNumber);
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    showStep(byId("step").valueAsNumber + 1);
    if (isAtEnd()) pause();
  }, STEP_MS);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play")?.replaceChildren("Play");
}

function showStep(wanted, { follow = true } = {}) {
  const [player, slider] = [byId("player"), byId("step")];
  slider.value = wanted; // the slider keeps it in range
  const at = slider.valueAsNumber - 1;
  const frames = player.querySelectorAll(".frame");
  frames.forEach((frame, index) => (frame.hidden = index !== at));
  player.querySelectorAll("tbody tr").forEach((row, index) => (row.ariaCurrent = index === at ? "step" : null));
  player.querySelector("[data-by='-1']").ariaDisabled = at === 0;
  player.querySelector("[data-by='1']").ariaDisabled = at === frames.length - 1;
  const markOf = ({ dataset: { file, line, thread }, classList }) => {
    return { file, line, className: `at-${thread}${classList.contains("now") ? ` turn-${thread}` : ""}` };
  };
  markPlaces("threads", [...frames[at].querySelectorAll("[data-line]")].map(markOf));
  const now = frames[at].querySelector(".now[data-line]");
  if (!follow) return;
  if (now) reveal(now.dataset);
  frames[at].scrollIntoView({ block: "nearest" });
}

byId("details").addEventListener("input", () => stepBy(0));
byId("details").addEventListener("keydown", (event) => {
  const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!steps || event.altKey || !byId("player") || event.target.matches("input, pre, #timelines *")) return;
  event.preventDefault();
  stepBy(steps);
});
