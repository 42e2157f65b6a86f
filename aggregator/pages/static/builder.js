// The plan builder's page: it puts the parts together, and takes up the work where it was left.
import { cancel } from "./builder-api.js";
import { $, $$, note } from "./builder-dom.js";
import { readDraft, tabsDraft } from "./builder-drafts.js";
import { shortcuts } from "./builder-keys.js";
import { namedPlan } from "./builder-saving.js";
import { catchUp, onChange, openDraft, settled, state, travel, update } from "./builder-state.js";
import { mountRunPanel } from "./plan-run.js";
import "./builder-keywords.js";
import "./builder-links.js";
import "./builder-opening.js";
import "./builder-preview.js";
import "./builder-stage.js";

const runPanel = mountRunPanel(() => settled().then(() => ({ ...namedPlan(), draft: state.draft.id })));

function resume(draft = tabsDraft()) {
  if (draft) openDraft(draft);
  else update();
}

let drawnProblem = null;

onChange(() => {
  const { draft, view, problem, pending } = state;
  $("#welcome").hidden = Boolean(view);
  $("#workspace").hidden = !view;
  $("#workspace").ariaBusy = pending > 0;
  $("#waiting").hidden = !pending;
  $("#undo").disabled = !draft?.at;
  $("#redo").disabled = !draft?.steps[draft.at + 1];
  runPanel.enable(Boolean(view?.tracks.length || view?.levels[0].fields.length || view?.unshown));
  if (problem === drawnProblem) return;
  drawnProblem = problem;
  for (const place of $$("[data-problems]")) {
    place.replaceChildren(...(problem?.place === place.dataset.problems ? [note(problem)] : []));
  }
});

$("#cancel").onclick = cancel;
$("#undo").onclick = () => travel(-1);
$("#redo").onclick = () => travel(1);
$("#retry").onclick = () => resume();
// Leaving a box sends its edit, which a link would cut short.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download])");
  if (!link || !state.pending || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  settled().then(() => location.assign(link.href));
});
addEventListener("keydown", shortcuts);
addEventListener("storage", catchUp);
addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
addEventListener("popstate", (event) => resume(readDraft(event.state?.draft) ?? undefined));
resume();
