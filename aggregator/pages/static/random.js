
// A random blog on the front page. It is chosen here, so that no file changes by chance.
addEventListener("DOMContentLoaded", () => {
  const section = document.getElementById("random");
  if (!section) return;
  const count = Number(section.dataset.count);
  const below = (end) => Math.floor(Math.random() * end);
  let index = below(count);

  const showAnother = async () => {
    const mine = (index = (index + 1 + below(count - 1)) % count);
    const card = await siteCard(await fromSequence("random", mine));
    if (mine !== index) return;
    section.lastElementChild.replaceChildren(card);
    section.hidden = false;
  };
  section.querySelector("button").onclick = showAnother;
  showAnother();
});
