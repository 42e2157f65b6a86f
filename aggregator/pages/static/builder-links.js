// Where the plan goes from the shown page: to the list's next page, and to each row's own page.
import { $, $$, fill, say } from "./builder-dom.js";
import { edit, onChange, shownLevel, state, update } from "./builder-state.js";

const aimAt = (hint, change, options) => update({ aim: { hint: say(hint), edit: () => change, ...options }, problem: null });

for (const button of $$("[data-way]")) {
  const { way } = button.dataset;
  button.onclick = () => {
    if (way === "link" || way === "more") aimAt(`click-${way}`, { op: "pager", way });
    else edit("paging", { op: "pager", way });
  };
}
$("#most-pages").onchange = ({ target }) =>
  target.reportValidity() && edit("paging", { op: "limit", pages: target.value ? Number(target.value) : null });
$("#follow").onclick = () => aimAt("click-row", { op: "follow" }, { wantsLink: true, descends: true });
$("#unfollow").onclick = () => edit("following", { op: "unfollow" });
$("#find-rows").onclick = () => edit("listing", { op: "rows" });
$("#pick-rows").onclick = () => aimAt("click-rows", { op: "rows" });

onChange(() => {
  if (!state.view) return;
  const { pager, maxPages, link, rows, format } = shownLevel();
  const isList = state.level === 0 || Boolean(rows);
  $("#paging").hidden = !isList;
  $("#listing").hidden = isList;
  $("#pager").textContent = pager ? pager.url || pager.selector || say(`by-${pager.way === "scroll" ? "scroll" : "plan"}`) : say("one-page");
  for (const button of $$("[data-way]:not([data-way=auto])")) {
    const { way } = button.dataset;
    button.ariaPressed = way === (pager?.way ?? "none");
    button.hidden = format === "json" && (way === "more" || way === "scroll");
  }
  $("#most-pages").parentElement.hidden = !pager;
  fill($("#most-pages"), maxPages ?? "");
  $("#unfollow").hidden = !link;
  $("#follow").ariaPressed = Boolean(link);
});
