
// The page of a site in brief, which the address names.
{
  const LINKS_AT_ONCE = 24;

  const drawPosts = async (list) => {
    const posts = await Promise.all(JSON.parse(list.dataset.posts).map(postParts));
    list.append(...posts.map(({ time, heading, about }) => element("li", {}, time, element("div", {}, heading, about))));
  };

  const drawLinks = async (list, most = LINKS_AT_ONCE) => {
    const numbers = JSON.parse(list.dataset.sites);
    const cards = await Promise.all(numbers.slice(0, most).map((number) => siteCard(number)));
    list.replaceChildren(...cards.map((card) => card.querySelector(".name")));
    const more = list.nextElementSibling;
    more.hidden = numbers.length <= most;
    more.firstElementChild.onclick = () => drawLinks(list, most + LINKS_AT_ONCE).catch(sayUnloaded);
  };

  const sayUnloaded = () => (document.getElementById("unloaded").hidden = false);

  const drawSite = async (holder) => {
    const markup = await fromTable("profiles", new URLSearchParams(location.search).get("site") ?? "");
    document.getElementById("nothing").hidden = Boolean(markup);
    if (!markup) return;
    holder.innerHTML = markup; // escaped by the template that made it
    nameThePage(holder.querySelector("h1 bdi").textContent);
    const all = (selector) => [...holder.querySelectorAll(selector)];
    await Promise.all([...all("[data-posts]").map(drawPosts), ...all("[data-sites]").map((list) => drawLinks(list))]);
  };

  addEventListener("DOMContentLoaded", () => {
    const holder = document.getElementById("drawn-site");
    if (holder) drawSite(holder).catch(sayUnloaded);
  });
}
