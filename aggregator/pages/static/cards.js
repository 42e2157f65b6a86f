
// The cards of sites and posts, by their numbers.
const TOPICS_ON_A_CARD = 6;

// The topics that pass `comesFirst` are the first to be shown.
async function siteCard(number, comesFirst = () => false) {
  const innerHTML = await fromSequence("sites", number); // escaped by the template that made it
  const card = element("div", { innerHTML }).firstElementChild;
  for (const link of card.querySelectorAll("a")) link.href = new URL(link.getAttribute("href"), ROOT);
  const chips = card.querySelector(".chips");
  const topics = [...chips.children].sort((a, b) => comesFirst(b.textContent) - comesFirst(a.textContent));
  chips.replaceChildren(...topics.slice(0, TOPICS_ON_A_CARD));
  return card;
}

async function postParts(number) {
  const [site, url, title, date, summary] = await fromSequence("posts", number);
  const name = element("bdi", {}, title || url);
  return {
    site,
    heading: element("h3", {}, url ? element("a", { href: url, rel: "noreferrer nofollow" }, name) : name),
    time: date ? element("time", {}, date) : "",
    about: summary ? element("p", { className: "about" }, summary) : "",
  };
}

async function postCard(number) {
  const { site, heading, time, about } = await postParts(number);
  const name = (await siteCard(site)).querySelector(".name");
  const source = element("p", { className: "domain" }, name.querySelector("a"), " ", time);
  return element("article", { className: name.className.replace("name", "card post") }, heading, source, about);
}
