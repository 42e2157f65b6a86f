
// Narrowing the static site's lists. What is recent is judged here, so that no file ages.
//
// The form's `data-source` has the `traits` of a list of one page. A longer list has its `kind`
// there, and its `key` in the table of lists. If it `isDrawn`, the plain pages have only part of it.
// The page for any topic has no key: its address names the topic.
{
  const AT_ONCE = 60;

  const daysAgo = (days) => {
    const now = new Date();
    return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - days)).toISOString().slice(0, 10);
  };

  const matcher = (chosen) => {
    const since = chosen.active && daysAgo(chosen.active);
    return ([subjects, kind, language, date]) =>
      (!chosen.subject || subjects.includes(chosen.subject)) &&
      (!chosen.kind || kind === chosen.kind) &&
      (!chosen.language || language === chosen.language) &&
      (!since || (date ?? "") >= since);
  };

  // What the address asks for is offered even if no site has it, or the whole list would show.
  const choose = (select, value) => {
    if (select.name === "active" && !/^\d{0,5}$/.test(value)) return;
    if (![...select.options].some((option) => option.value === value)) select.add(new Option(value, value));
    select.value = value;
  };

  const offerNarrowing = (form) => {
    const source = JSON.parse(form.dataset.source);
    const asked = new URLSearchParams(location.search);
    const topic = source.isDrawn && !source.key && { topic: asked.get("topic") ?? "" };
    const list = form.nextElementSibling;
    const own = [...list.children];
    const byId = (id) => document.getElementById(id);
    const whole = document.querySelectorAll("#total, nav.pager");
    let latest;

    const cardOf = (number) => (source.traits ? own[number] : { sites: siteCard, posts: postCard }[source.kind](number));

    const find = async (matches) => {
      const row = source.traits ? [[...own.keys()], source.traits] : await fromTable("lists", source.key ?? `topics/${topic.topic}`);
      const [numbers, traits, word] = row ?? [[], [], topic.topic];
      if (word) nameThePage((document.querySelector("h1").textContent = word));
      return numbers.filter((_, place) => matches(traits[place]));
    };

    const show = async (chosen, most) => {
      const mine = (latest = Symbol());
      const isNarrowed = Object.keys(chosen).length > 0;
      const isDrawn = isNarrowed || Boolean(source.isDrawn);
      let found = [];
      let cards = own;
      let failed = false;
      if (isDrawn) {
        try {
          found = await find(matcher(chosen));
          cards = await Promise.all(found.slice(0, most).map(cardOf));
        } catch {
          [found, cards, failed] = [[], [], true];
        }
      }
      if (mine !== latest) return;
      list.replaceChildren(...cards);
      for (const part of whole) part.hidden = isDrawn;
      for (const part of document.querySelectorAll("[data-unnarrowed]")) part.hidden = isNarrowed;
      byId("narrowed").hidden = !isDrawn || failed;
      byId("narrowed").lastElementChild.textContent = found.length.toLocaleString();
      byId("nothing").hidden = cards.length > 0 || failed;
      byId("unloaded").hidden = !failed;
      byId("rest").hidden = found.length <= most;
      byId("rest").firstElementChild.onclick = () => show(chosen, most + AT_ONCE);
    };

    const chosen = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    form.onchange = () => {
      const query = new URLSearchParams({ ...topic, ...chosen() }).toString();
      history.replaceState(null, "", query ? `?${query}` : location.pathname);
      show(chosen(), AT_ONCE);
    };
    for (const select of form.querySelectorAll("select")) choose(select, asked.get(select.name) ?? "");
    show(chosen(), AT_ONCE);
  };

  const labelOptions = () => {
    const language = document.documentElement.lang.slice(0, 2);
    for (const option of document.querySelectorAll("option[data-zh]")) option.text = option.dataset[language];
  };

  addEventListener("DOMContentLoaded", () => {
    labelOptions();
    new MutationObserver(labelOptions).observe(document.documentElement, { attributeFilter: ["lang"] });
    const form = document.getElementById("narrowing");
    if (form?.querySelector("select")) offerNarrowing(form);
  });
}
