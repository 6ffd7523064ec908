// The open files, kept in step with the disk.
//
// A buffer with no unsaved text follows the disk. A save names the version that was edited, and the server refuses it
// if the file has changed since. Unsaved text is also a draft in the browser until the server has confirmed it.
import { get, post, Refusal } from "./api.js";
import { element } from "./dom.js";
import { otherDrafts, removeDraft, storeDraft } from "./drafts.js";
import { newSession, replaceText } from "./editor.js";
import { dismiss, notify } from "./notices.js";

const SAVE_AFTER_MS = 400;
const byExercise = new Map();
let queue = Promise.resolve();
let saveTimer;

// "edit" when a text changes, and "change" when the buffers or their states do.
export const events = new EventTarget();
const emit = (name) => events.dispatchEvent(new Event(name));

// One request at a time, so that the answer to an earlier read cannot undo a later save.
function inTurn(task) {
  const result = queue.then(task).finally(() => emit("change"));
  queue = result.catch(() => {});
  return result;
}

class Buffer {
  conflict = null; // the file on disk, if it has changed beneath unsaved text
  failed = false; // whether the last save did
  hasDraft = false;
  #text = null;

  constructor(exercise, file) {
    this.exercise = exercise;
    this.name = file.name;
    this.path = `${exercise}/${file.name}`;
    this.session = newSession(file.name, file.text);
    this.#agreeWith(file, this.text);
    this.session.on("change", () => this.#onEdit());
  }

  get text() {
    return (this.#text ??= this.session.getValue().toWellFormed());
  }

  get isUnsaved() {
    return this.text !== this.savedText;
  }

  follow(file) {
    if (this.isUnsaved) return;
    if (file.version !== this.base) {
      replaceText(this.session, file.text);
      if (file.copy) notify(this.path, `${this.path} changed on disk. Your earlier text is kept in ${file.copy}.`);
    }
    this.#agreeWith(file, this.text);
  }

  restore(draft) {
    this.base = draft.base;
    this.savedText = null;
    replaceText(this.session, draft.text);
    this.#onEdit();
  }

  async save({ base = this.base, keepOld = false } = {}) {
    const { exercise, name, text } = this;
    try {
      const file = await post(exercise, "save", { name, text, base, keep_old: keepOld });
      if (this.failed || this.conflict) dismiss(this.path);
      if (keepOld && file.copy) notify(this.path, `The other version of ${this.path} is kept in ${file.copy}.`);
      this.#agreeWith(file, text);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.failed = true;
      if (error.status === 409) this.#askWhich(JSON.parse(error.message));
      else if (error.serverIsGone) throw error;
      else if (this.conflict) throw error; // the question stays
      else notify(this.path, `${this.path} is not saved. ${error.message}`, { Download: () => this.download() });
    }
  }

  download() {
    const href = URL.createObjectURL(new Blob([this.text]));
    element("a", { href, download: this.name.split("/").pop() }).click();
  }

  #onEdit() {
    this.#text = null;
    this.#updateDraft();
    clearTimeout(saveTimer);
    saveTimer = setTimeout(saveAll, SAVE_AFTER_MS);
    emit("edit");
  }

  #agreeWith(file, text) {
    Object.assign(this, { base: file.version, readOnly: file.read_only, savedText: text });
    Object.assign(this, { conflict: null, failed: false });
    this.#updateDraft();
  }

  #updateDraft() {
    if (this.isUnsaved) this.hasDraft = storeDraft(this);
    else removeDraft(this);
  }

  #askWhich(onDisk) {
    this.conflict = onDisk;
    const isGone = onDisk.version === null;
    const theirs = [element("summary", {}, "Show the version on disk"), element("pre", { tabIndex: 0 }, onDisk.text)];
    notify(
      this.path,
      `${this.path} was ${isGone ? "deleted" : "changed"} elsewhere while you typed. Which version do you want? ` +
        "A copy of the other is kept.",
      {
        "Use mine": () => inTurn(() => this.save({ base: onDisk.version, keepOld: true })),
        "Use the one on disk": () => inTurn(() => this.#giveWay()),
      },
      element("details", { hidden: isGone }, ...theirs),
    );
  }

  async #giveWay() {
    const { exercise, name, text, conflict } = this;
    if (!conflict) return;
    const { copy } = await post(exercise, "keep", { name, text });
    if (text !== this.text) return this.#giveWay();
    replaceText(this.session, conflict.text);
    this.#agreeWith(conflict, this.text);
    notify(this.path, `Your version of ${this.path} is kept in ${copy}.`);
  }
}

export const buffersOf = (exercise) => byExercise.get(exercise) ?? [];
export const unsavedBuffers = () => [...byExercise.values()].flat().filter((buffer) => buffer.isUnsaved);

export function saveAll() {
  clearTimeout(saveTimer);
  return inTurn(async () => {
    for (const buffer of unsavedBuffers()) if (!buffer.conflict) await buffer.save();
  });
}

// Saves what has failed to be saved, reads the exercise's files, and returns the server's state.
export function synchronise(exercise) {
  return inTurn(async () => {
    for (const buffer of unsavedBuffers()) if (buffer.failed && !buffer.conflict) await buffer.save();
    const state = await get(exercise, "state");
    const open = new Map(buffersOf(exercise).map((buffer) => [buffer.name, buffer]));
    const listed = state.files.map((file) => {
      const buffer = open.get(file.name) ?? new Buffer(exercise, file);
      if (!buffer.isUnsaved && (buffer.conflict || buffer.failed)) dismiss(buffer.path); // the edit was undone
      buffer.follow(file);
      open.delete(file.name);
      return buffer;
    });
    byExercise.set(exercise, [...listed, ...[...open.values()].filter((buffer) => buffer.isUnsaved)]);
    return state;
  });
}

// Takes over what a closed tab, or a tab of a stopped server, could not save.
export async function recoverDrafts(exercises) {
  for (const draft of otherDrafts().filter(({ exercise }) => exercises.includes(exercise))) {
    const { exercise, name, text } = draft;
    await synchronise(exercise);
    let buffer = buffersOf(exercise).find((each) => each.name === name);
    if (!buffer) buffersOf(exercise).push((buffer = new Buffer(exercise, { name, text: "", version: null })));
    if (buffer.isUnsaved && buffer.text !== text) {
      const { copy } = await post(exercise, "keep", { name, text });
      notify(copy, `Text that another tab had not saved to ${buffer.path} is kept in ${copy}.`);
    } else {
      buffer.restore(draft);
      await saveAll();
      if (buffer.isUnsaved && !buffer.hasDraft) continue;
    }
    draft.remove();
  }
}
