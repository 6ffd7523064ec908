// The pane with the result of one exercise, and starting and cancelling a grading.
import { get, post } from "./api.js";
import { events, saveAll, unsavedBuffers } from "./buffers.js";
import { reveal, setGraded } from "./code.js";
import { byId, fill } from "./dom.js";
import { resetPlayer } from "./player.js";

export const shown = { exercise: null, serial: null, check: null };
let newestRequest = null;
let ownGrading = null; // the one that this tab waits for
let edits = 0;
events.addEventListener("edit", () => edits++);

// Without a check, the server chooses the one that matters most.
export async function showResult(exercise, check, { goToLine = () => true } = {}) {
  const request = (newestRequest = get(exercise, "result", check ? { check } : {}));
  const result = await request;
  if (request !== newestRequest || exercise !== shown.exercise) return;
  Object.assign(shown, { serial: result.serial, check: result.check });
  fill(result.parts, { always: true });
  byId("details").scrollTop = 0;
  byId(`check-${result.check}`)?.scrollIntoView({ block: "nearest" });
  const marks = result.marks.map((mark) => ({ ...mark, className: mark.blamed ? "blamed" : "involved" }));
  setGraded(result.sources, marks);
  resetPlayer();
  if (result.blamed && goToLine()) reveal(result.blamed);
}

// Follows the server's state, which another tab may have changed.
export async function followState(exercise, state) {
  if (exercise !== shown.exercise) return;
  const isOwn = ownGrading?.exercise === exercise;
  if (isOwn || state.grading) showActivity(state.activity || "Grading…", true);
  else if (!byId("cancel").hidden) showActivity("");
  const isNew = shown.serial === null || (!isOwn && state.serial > shown.serial);
  if (isNew) await showResult(exercise, null, { goToLine: () => false });
}

export function showActivity(text, isBusy = false) {
  if (!isBusy && document.activeElement === byId("cancel")) byId("grade").focus();
  if (byId("activity").textContent !== text) byId("activity").textContent = text;
  byId("cancel").hidden = !isBusy;
  byId("result").classList.toggle("busy", isBusy);
}

export async function grade(check = null) {
  const { exercise } = shown;
  if (ownGrading?.exercise === exercise && ownGrading.check === check && ownGrading.edits === edits) return;
  const grading = (ownGrading = { exercise, check, edits });
  let status = "";
  showActivity("Grading…", true);
  try {
    await saveAll();
    if (unsavedBuffers().some((buffer) => buffer.exercise === exercise && buffer.failed)) {
      status = "Not graded, because a file is not saved.";
    } else if ((await post(exercise, "grade", { check })).cancelled) {
      status = "Cancelled.";
    } else if (exercise === shown.exercise) {
      await showResult(exercise, null, { goToLine: () => grading.edits === edits });
    }
  } finally {
    if (grading === ownGrading) {
      ownGrading = null;
      if (exercise === shown.exercise) showActivity(status);
    }
  }
}

export async function cancel() {
  const { exercise } = shown;
  await post(exercise, "cancel");
  await post(exercise, "warm-up");
}
