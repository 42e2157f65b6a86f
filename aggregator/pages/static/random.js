
// A random blog on the front page. It is chosen here, so that no file changes by chance.
addEventListener("DOMContentLoaded", () => {
  const section = document.getElementById("random");
  if (!section) return;
  const [count, size] = [Number(section.dataset.count), Number(section.dataset.size)];
  const below = (end) => Math.floor(Math.random() * end);
  let index = below(count);

  const showAnother = async () => {
    const mine = (index = (index + 1 + below(count - 1)) % count);
    const cards = await loadData(`all/random,${Math.floor(mine / size) + 1}.js`);
    if (mine !== index) return;
    section.lastElementChild.innerHTML = cards[mine % size]; // escaped by the template that made it
    section.hidden = false;
  };
  section.querySelector("button").onclick = showAnother;
  showAnother();
});
