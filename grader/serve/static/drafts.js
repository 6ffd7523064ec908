// Text that is not on disk yet is kept in the browser. Each tab has its own keys, so none overwrites another's.
const PREFIX = `grade-draft/${document.body.dataset.workspace}/`;
const TAB = crypto.randomUUID();

const keyOf = ({ exercise, name }) => `${PREFIX}${TAB}/${exercise}/${name}`;

// The storage may be full or switched off. Then this returns false.
function attempt(action) {
  try {
    return action() ?? true;
  } catch {
    return false;
  }
}

export function storeDraft({ exercise, name, text, base }) {
  const draft = { exercise, name, text, base };
  return attempt(() => localStorage.setItem(keyOf(draft), JSON.stringify(draft)));
}

export function removeDraft(buffer) {
  attempt(() => localStorage.removeItem(keyOf(buffer)));
}

// The drafts that other tabs have left.
export function otherDrafts() {
  const isOthers = ([key]) => key.startsWith(PREFIX) && !key.startsWith(PREFIX + TAB);
  return (attempt(() => Object.entries(localStorage)) || []).filter(isOthers).map(([key, stored]) => ({
    ...JSON.parse(stored),
    // Its tab may still be open, and may have stored newer text by now.
    remove: () => localStorage.getItem(key) === stored && localStorage.removeItem(key),
  }));
}
