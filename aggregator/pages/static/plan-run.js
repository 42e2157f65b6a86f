// The run panel. The server keeps the run, so a page that is loaded again only has to ask for it.
const POLL_MILLISECONDS = 500;
const $ = (selector) => document.querySelector(selector);

// The same words again would be read out again, and would lose what the user has selected.
function write(element, text = "") {
  if (element.textContent === text) return;
  element.textContent = text;
  element.scrollTop = element.scrollHeight;
}

// `current` gives the name, the text and the draft of the plan to run, or a promise of them.
export function mountRunPanel(current) {
  let timer;
  let latestRequest = 0;
  let isActive = false;
  let questioned = null;

  function complain(text, order = null) {
    questioned = order;
    $("#run-problem").textContent = text;
    $("#run-problem").hidden = !text;
    $("#run-question").hidden = !order;
  }

  function show(run) {
    isActive = ["running", "stopping"].includes(run.state);
    $("#run-panel").dataset.state = run.state ?? "";
    $("#run").hidden = isActive;
    $("#stop").hidden = $("#run-panel progress").hidden = !isActive;
    $("#stop").disabled = run.state === "stopping";
    $("#run-name").textContent = run.name ?? "";
    write($("#run-printed"), run.printed);
    write($("#run-status"), run.sentence);
    $("#run-downloads").hidden = !run.downloads?.csv;
    for (const link of $("#run-downloads").children) link.href = run.downloads?.[link.dataset.extension] ?? "";
  }

  // Without a `body` it only asks how the run is doing.
  async function ask(action, body) {
    const request = ++latestRequest;
    const { offline } = $("#run-panel").dataset;
    clearTimeout(timer);
    if (body || $("#run-problem").textContent === offline) complain("");
    try {
      const response = await fetch(`/api/builder/${action}`, body && { method: "POST", body: JSON.stringify(body) });
      const answer = await response.json();
      if (request !== latestRequest) return;
      if (response.ok) show(answer);
      else complain(answer.error, answer.kind === "results_exist" ? body : null);
      if (answer.kind === "running") isActive = true; // started in another tab
    } catch {
      if (request !== latestRequest) return;
      complain(offline);
    }
    if (isActive) timer = setTimeout(() => ask("run"), POLL_MILLISECONDS);
  }

  $("#run").onclick = async () => ask("run", await current());
  $("#run-keep").onclick = () => complain("");
  $("#run-replace").onclick = async () => {
    const order = await current(); // the answer holds only for what the question was about
    ask("run", { ...order, replace: order.name === questioned.name && order.plan === questioned.plan });
  };
  $("#stop").onclick = () => {
    $("#stop").disabled = true;
    ask("stop", {});
  };
  // Once the workbook is made, the server knows whether it all fitted.
  $("[data-extension=xlsx]").onclick = async ({ target }) => {
    await fetch(target.href, { method: "HEAD" }).catch(() => {});
    ask("run");
  };
  ask("run");
  return { enable: (hasPlan) => ($("#run").disabled = !hasPlan) };
}
