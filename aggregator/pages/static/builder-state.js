// The work in hand and each way to change it. The plan is text that only the server reads:
// it answers each change with a view, which the other parts draw.
import { askSlowly, BuilderError } from "./builder-api.js";
import { listDrafts, readDraft, setTabsDraft, writeDraft } from "./builder-drafts.js";

export const state = {
  draft: null,
  view: null,
  level: 0, // which page is shown: the list, or one that its links lead to
  aim: null, // what the next click is for, if not a new field: {hint, edit, wantsLink, descends}
  problem: null, // why the last action failed, with the `place` to say it
  pending: 0,
};
const listeners = [];
let queue = Promise.resolve();

export const onChange = (listener) => listeners.push(listener);
export const shownLevel = () => state.view.levels[state.level];
export const currentStep = (draft = state.draft) => draft.steps[draft.at];
export const settled = () => queue;

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

// Actions run one at a time, so that each builds on the one before. A failure gives undefined.
export function act(place, work) {
  update({ pending: state.pending + 1, problem: null });
  const done = queue.then(work).catch((problem) => {
    if (!(problem instanceof BuilderError)) reportError(problem);
    else state.problem = Object.assign(problem, { place });
  }).finally(() => update({ pending: state.pending - 1 }));
  queue = done;
  return done;
}

// Another tab may have changed the draft.
const latest = (draft = state.draft) => readDraft(draft.id) ?? draft;

// The page had changed when it was fetched again, so the click was not applied.
const isMissed = ({ notice }) => notice?.kind === "page_changed";

function adopt(draft, view) {
  const isOther = draft.id !== state.draft?.id;
  const level = isOther ? 0 : Math.min(state.level, view.levels.length - 1);
  const { notice } = view;
  const problem = notice ? { ...notice, wrong: false, place: isMissed(view) ? "click" : "notice" } : state.problem;
  const saved = view.saved ? { name: draft.name, plan: view.plan } : draft.saved;
  setTabsDraft(draft.id);
  Object.assign(state, { draft: writeDraft({ ...draft, saved, used: Date.now() }), view, level, problem });
  if (isOther) state.aim = null;
  return view;
}

function record(view) {
  const draft = latest();
  const step = { plan: view.plan, pages: view.pages };
  if (step.plan === currentStep(draft).plan) return adopt({ ...draft, steps: draft.steps.with(draft.at, step) }, view);
  return adopt({ ...draft, steps: [...draft.steps.slice(0, draft.at + 1), step], at: draft.at + 1 }, view);
}

async function show(draft, at) {
  const { plan } = draft.steps[at];
  const view = await askSlowly("view", { ...draft.steps[at], name: draft.name });
  const now = latest(draft);
  if (now.at !== draft.at || now.steps[at]?.plan !== plan) return show(now, now.at);
  return adopt({ ...now, at, steps: now.steps.with(at, { plan, pages: view.pages }) }, view);
}

function begin(view, address) {
  const { name, plan, pages, proposals = [] } = view;
  const same = listDrafts().find((draft) => draft.name === name && currentStep(draft).plan === plan);
  const id = `${Date.now()}${Math.random()}`;
  return adopt(same ?? { id, address, name, proposals, steps: [{ plan, pages }], at: 0 }, view);
}

export const openAddress = (url) => act("opening", async () => begin(await askSlowly("open", { url }), url));

export const openPlan = (name) => act("opening", async () => {
  const view = await askSlowly("open-plan", { name });
  return begin(view, view.url);
});

// The plan for another address is another plan, so it gets a draft of its own.
export const moveTo = (url) => act("opening", async () => {
  const { name } = state.draft;
  const view = await askSlowly("edit", { ...currentStep(latest()), name, edit: { op: "address", level: 0, url } });
  return begin({ ...view, name }, url);
});

export const openDraft = (draft) => act("opening", () => show(latest(draft), latest(draft).at));

// Undo is -1, and redo is 1.
export const travel = (steps) => act("click", () => {
  const draft = latest();
  state.aim = null;
  return draft.steps[draft.at + steps] && show(draft, draft.at + steps);
});

export const choose = (plan) => act("click", async () =>
  record(await askSlowly("view", { ...currentStep(), plan, name: state.draft.name })));

// `change` may be a function, for an edit that depends on those still waiting.
// `then` gets the new view before it is drawn.
export function edit(place, change, then) {
  const { level, draft: { id } } = state;
  return act(place, async () => {
    if (id !== state.draft.id) return undefined; // it was meant for a page that has gone
    const wanted = { level, ...(typeof change === "function" ? change() : change) };
    const view = record(await askSlowly("edit", { ...currentStep(latest()), name: state.draft.name, edit: wanted }));
    if (!isMissed(view)) then?.(view);
    return view;
  });
}

// For what is no step of the plan, and so is not undone.
export const remember = (changes) => update({ draft: writeDraft({ ...latest(), ...changes }) });

// Follows what another tab does to the same draft.
export function catchUp() {
  if (!state.draft) return update();
  const draft = latest();
  if (currentStep(draft).plan === currentStep().plan) update({ draft });
  else openDraft(draft);
}
