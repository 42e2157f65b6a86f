// Saving the plan, and saying whether it is saved. Only the server knows that, so it is asked.
import { ask } from "./builder-api.js";
import { $, element, onSubmit, say } from "./builder-dom.js";
import { act, currentStep, onChange, remember, state } from "./builder-state.js";

const nameBox = $("#finish").elements.name;
let asked = null; // the name and plan that were last asked about
let saved = false;

export const namedPlan = () => ({ name: state.draft.name, plan: currentStep().plan });

function showPlans(names) {
  const select = $("#open-plan select");
  const [prompt, ...options] = select.options;
  if (options.map(({ value }) => value).join("/") === names.join("/")) return;
  const chosen = select.value;
  select.replaceChildren(prompt, ...names.map((name) => element("option", { selected: name === chosen }, name)));
}

function showSaved() {
  const path = `plans/${state.draft.name.trim().replace(/\.json$/, "")}.json`;
  $("#saved").textContent = saved ? say("saved", { path }) : say("unsaved");
  $("#saved").className = saved ? "saved" : "quiet";
}

async function check() {
  const question = (asked = namedPlan());
  const answer = await ask("saved", question).catch(() => ({ saved: false }));
  if (question !== asked) return;
  saved = answer.saved;
  if (answer.plans) showPlans(answer.plans);
  showSaved();
}

const save = (replace) => act("saving", async () => {
  $("#exists").hidden = true;
  const { name, plan } = namedPlan();
  const earlier = state.draft.saved?.name === name ? state.draft.saved.plan : null;
  try {
    await ask("save", { name, plan, earlier, replace });
    remember({ saved: { name, plan } });
  } catch (problem) {
    if (problem.kind !== "plan_exists") throw problem;
    $("#exists").hidden = false;
    $("#keep").focus();
  }
  await check();
  otherTabs.postMessage("saved");
});

// Another tab, or an editor, may have replaced the file.
const otherTabs = new BroadcastChannel("aggregator.plans");
otherTabs.onmessage = () => state.draft && check();
addEventListener("focus", otherTabs.onmessage);

onSubmit($("#finish"), () => save(false));
$("#replace").onclick = () => save(true).then(() => $("#save").focus());
$("#keep").onclick = () => {
  $("#exists").hidden = true;
  nameBox.select();
};
nameBox.oninput = () => {
  state.problem = null;
  remember({ name: nameBox.value });
};

onChange(() => {
  if (!state.draft) return;
  const { name, plan } = namedPlan();
  if (nameBox.value !== name) nameBox.value = name;
  if (name === asked?.name && plan === asked.plan) return;
  $("#exists").hidden = true;
  saved = false;
  showSaved();
  check();
});
