// Drafts, kept in the browser. Each address or plan that is opened gets its own, so none replaces another.
// A draft is {id, address, name, proposals, steps, at, used, saved, typed}; `steps[at]` is its {plan, pages} now,
// `saved` the {name, plan} that it last had in a file, and `typed` the keywords that are not added yet.
const PREFIX = "aggregator.draft.";
const unstored = new Map(); // what the browser refused to store lasts as long as the page

function stored(key) {
  try {
    const draft = JSON.parse(localStorage.getItem(key));
    return draft?.steps?.[draft.at] ? draft : null;
  } catch {
    return null;
  }
}

export const readDraft = (id) => unstored.get(id) ?? stored(PREFIX + id);
export const allStored = () => unstored.size === 0;

export function writeDraft(draft) {
  try {
    localStorage.setItem(PREFIX + draft.id, JSON.stringify(draft));
    unstored.delete(draft.id);
  } catch {
    unstored.set(draft.id, draft);
  }
  return draft;
}

export function discardDraft(id) {
  if (!unstored.delete(id) || stored(PREFIX + id)) localStorage.removeItem(PREFIX + id);
}

// The last one used comes first.
export function listDrafts() {
  const ids = new Set(unstored.keys());
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) ids.add(key.slice(PREFIX.length));
  } catch {
    // The browser allows no storage.
  }
  return [...ids].map(readDraft).filter(Boolean).sort((a, b) => b.used - a.used);
}

// The draft of this tab, also after a link has led away and back. Each has a place in the tab's history.
export function tabsDraft() {
  let last = null;
  try {
    last = sessionStorage.getItem(PREFIX);
  } catch {
    // The browser allows no storage.
  }
  return readDraft(history.state?.draft) ?? readDraft(last) ?? listDrafts()[0];
}

export function setTabsDraft(id) {
  const shown = history.state?.draft;
  history[shown && shown !== id ? "pushState" : "replaceState"]({ draft: id }, "");
  try {
    sessionStorage.setItem(PREFIX, id);
  } catch {
    // The browser allows no storage.
  }
}
