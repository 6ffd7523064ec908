// Opens an exercise, keeps the page up to date, and says what each control does.
import { get, post, Refusal } from "./api.js";
import { buffersOf, recoverDrafts, saveAll, synchronise, unsavedBuffers } from "./buffers.js";
import { reveal, showExercise, showFile } from "./code.js";
import { byId, fill } from "./dom.js";
import { editor, highlight } from "./editor.js";
import { dismiss, notify } from "./notices.js";
import { playOrPause, stepBy } from "./player.js";
import { cancel, followState, grade, showActivity, shown, showResult } from "./result.js";
import { zoomTo } from "./timeline.js";

const POLL_MS = 1000;
const POLLS_FOR_PROGRESS = 3;
const WARM_UP_AFTER_MS = 200; // so that no sandbox starts for an exercise that is only passed through
const exercises = JSON.parse(document.body.dataset.exercises);
let opened = null; // the exercise whose lesson has arrived

function chosenExercise() {
  const id = decodeURIComponent(location.hash.slice(1));
  return exercises.includes(id) || byId(`go-${id}`) ? id : (shown.exercise ?? document.body.dataset.first);
}

async function openExercise() {
  const exercise = chosenExercise();
  history.replaceState(null, "", `#${encodeURIComponent(exercise)}`);
  Object.assign(shown, { exercise, serial: null, check: null });
  showExercise(exercise);
  showActivity("");
  dismiss("error");
  await loadLesson();
}

async function loadLesson() {
  const { exercise } = shown;
  const [{ parts, title }] = await Promise.all([post(exercise, "open"), refreshProgress()]);
  if (exercise !== shown.exercise) return;
  opened = exercise;
  document.title = title;
  fill(parts);
  showPanel("lesson");
  byId("lesson").scrollTop = 0;
  byId("lesson").querySelectorAll("code.language-python").forEach(highlight);
  setTimeout(() => exercise === shown.exercise && post(exercise, "warm-up"), WARM_UP_AFTER_MS);
  await refresh();
  document.querySelector("#exercises [aria-current]")?.scrollIntoView({ inline: "nearest" });
}

async function refresh() {
  const { exercise } = shown;
  const state = await synchronise(exercise);
  dismiss("server");
  if (state.has_answer) dismiss("missing");
  else notify("missing", `Your answer is no longer on disk. Look in ${exercise}/.earlier, or reset to the stub.`, {});
  await followState(exercise, state);
}

async function refreshProgress() {
  const { exercise } = shown;
  const { parts } = await get(exercise, "progress");
  if (exercise === shown.exercise) fill(parts);
}

async function poll(count) {
  try {
    if (document.hidden && !unsavedBuffers().length) return;
    if (opened !== shown.exercise) await loadLesson();
    await refresh();
    if (count % POLLS_FOR_PROGRESS === 0) await refreshProgress();
  } finally {
    setTimeout(poll, POLL_MS, count + 1);
  }
}

function showPanel(name) {
  for (const tab of byId("guide").querySelectorAll("[role=tab]")) {
    const isChosen = tab.dataset.panel === name;
    Object.assign(tab, { ariaSelected: isChosen, tabIndex: isChosen ? 0 : -1 });
    byId(tab.dataset.panel).hidden = !isChosen;
  }
}

async function gradeAndRecord(check) {
  await grade(check);
  await refreshProgress();
}

async function reset() {
  const { exercise } = shown;
  await saveAll();
  if (buffersOf(exercise).some((buffer) => buffer.isUnsaved)) return showActivity("Not reset: a file is not saved.");
  await post(exercise, "cancel");
  const { copy } = await post(exercise, "reset");
  await Promise.all([refresh(), refreshProgress()]);
  for (const buffer of buffersOf(exercise)) dismiss(buffer.path);
  notify("reset", `The stub is back. ${copy ? `Your work is kept in ${copy}.` : ""}`);
}

// By the `data-action` of a control. Each gets the control's other data.
const actions = {
  "show-panel": ({ panel }) => showPanel(panel),
  "show-file": ({ file }) => showFile(file),
  "show-printed": () => byId("printed").focus(),
  "go-to-line": (place) => reveal(place, { focus: true }),
  "choose-check": ({ check }) => showResult(shown.exercise, check),
  "next-hint": () => post(shown.exercise, "hint").then(refreshProgress),
  grade: ({ check }) => gradeAndRecord(check),
  step: ({ by }) => stepBy(Number(by)),
  play: playOrPause,
  zoom: ({ zoom }) => zoomTo(shown.exercise, shown.check, zoom),
  cancel,
  reset,
};

document.addEventListener("click", ({ target }) => {
  target.closest(".prose a")?.setAttribute("target", "_blank");
  const control = target.closest("[data-action]:not([aria-disabled=true])");
  if (control) actions[control.dataset.action](control.dataset);
});

// These come before the editor's own keys.
document.addEventListener(
  "keydown",
  (event) => {
    const action = {
      Enter: () => gradeAndRecord(event.shiftKey ? shown.check : null),
      s: saveAll,
      ".": cancel,
    }[event.key];
    if (!action || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) action();
  },
  { capture: true },
);

byId("new-file").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const typed = form.elements.name.value.trim();
  const name = typed.includes(".") ? typed : `${typed}.py`;
  try {
    await post(shown.exercise, "create", { name, text: "" });
    await refresh();
  } catch (error) {
    form.querySelector(".problem").textContent = error.message;
    return;
  }
  form.querySelector(".problem").textContent = "";
  form.reset();
  form.hidePopover();
  showFile(name);
  editor.focus();
});

// Every request that fails ends here.
addEventListener("unhandledrejection", (event) => {
  const error = event.reason;
  if (!(error instanceof Refusal)) return;
  event.preventDefault();
  if (!error.serverIsGone) return notify("error", error.message);
  const cause = error.status ? "has a new address. Open" : "has stopped. Start it again, and open";
  const unsaved = unsavedBuffers();
  let fate = "All your work is saved.";
  if (unsaved.length) fate = "This browser keeps what you type until then.";
  if (unsaved.some((buffer) => !buffer.hasDraft)) fate = "This browser cannot keep your text, so download it.";
  const download = () => unsavedBuffers().forEach((buffer) => buffer.download());
  const offer = unsaved.length ? { "Download my text": download } : {};
  notify("server", `grade serve ${cause} the address that it prints. ${fate}`, offer);
});

addEventListener("hashchange", openExercise);
addEventListener("blur", saveAll);
addEventListener("pagehide", saveAll);
addEventListener("focus", () => opened && refresh());
addEventListener("beforeunload", (event) => {
  if (unsavedBuffers().some((buffer) => buffer.failed || !buffer.hasDraft)) event.preventDefault();
});

if (navigator.platform.startsWith("Mac")) byId("grade").querySelector("kbd").textContent = "Cmd-Enter";
recoverDrafts(exercises)
  .finally(openExercise)
  .finally(() => setTimeout(poll, POLL_MS, 1));
