// The ways into the builder: an address, a saved plan, a draft, and the lists proposed for a page.
import { $, element, fill, fromTemplate, onSubmit, redraw, say } from "./builder-dom.js";
import { allStored, discardDraft, listDrafts, writeDraft } from "./builder-drafts.js";
import { choose, currentStep, moveTo, onChange, openAddress, openDraft, openPlan, state, update } from "./builder-state.js";

const address = $("#open").elements.url;
const discarded = new Map(); // they can be restored until the page is left

const isOpen = (url) => Boolean(state.view) && url === state.view.url;

onSubmit($("#open"), async () => {
  const url = address.value.trim();
  if (await (isOpen(url) ? openDraft(state.draft) : openAddress(url))) showAddress();
});
address.oninput = () => update();
$("#move").onclick = async () => (await moveTo(address.value.trim())) && showAddress();
onSubmit($("#open-plan"), async ({ plan }) => (await openPlan(plan.value)) && showAddress());

function showAddress() {
  address.value = state.view.url;
  update();
}

function draftItem(draft) {
  const item = fromTemplate("draft");
  const [open, discard, restore] = item.children;
  const when = new Date(draft.used).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  open.append(element("b", {}, draft.name), element("small", {}, `${when} · ${draft.address}`));
  open.ariaCurrent = discard.disabled = draft.id === state.draft?.id;
  open.disabled = discard.hidden = discarded.has(draft.id);
  restore.hidden = !discard.hidden;
  open.onclick = () => {
    $("#drafts").open = false;
    $("#drafts summary").focus();
    openDraft(draft);
  };
  discard.onclick = () => {
    discarded.set(draft.id, draft);
    discardDraft(draft.id);
    update();
  };
  restore.onclick = () => {
    discarded.delete(draft.id);
    writeDraft(draft);
    update();
  };
  return item;
}

function proposalButton({ label, rows, plan }) {
  const ariaPressed = plan === currentStep().plan;
  const count = element("small", {}, say("rows", { count: rows }));
  return element("button", { ariaPressed, title: label, onclick: () => choose(plan) }, element("span", {}, label), count);
}

onChange(() => {
  const drafts = [...listDrafts(), ...discarded.values()].sort((a, b) => b.used - a.used);
  $("#drafts").hidden = !drafts.length;
  $("#drafts summary small").textContent = drafts.length - discarded.size;
  redraw($("#drafts ul"), drafts.map(draftItem));
  $("#unstored").hidden = allStored();
  if (!state.view) return;
  fill(address, state.view.url);
  $("#move").hidden = !address.value.trim() || isOpen(address.value.trim());
  $("#proposals").hidden = state.level > 0 || !state.draft.proposals.length;
  redraw($("#proposals div"), state.draft.proposals.map(proposalButton));
});
