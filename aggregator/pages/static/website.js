// The static site's script: the language switch, and the search of its front page.
"use strict";

const RESULTS_AT_ONCE = 60;
const TOPICS_ON_A_CARD = 6;

function setLanguage(language) {
  document.documentElement.lang = language.startsWith("zh") ? "zh-Hans" : "en";
}

function offerLanguages() {
  const button = document.getElementById("language");
  button.hidden = false;
  button.onclick = () => {
    setLanguage(document.documentElement.lang === "en" ? "zh" : "en");
    localStorage.setItem("aggregator-language", document.documentElement.lang);
  };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // strings become text, never markup
  return made;
}

function fold(text) {
  const { simplified } = window.searchIndex;
  return text.normalize("NFKC").toLowerCase().replace(/[㐀-鿿]/g, (char) => simplified[char] ?? char);
}

// The index can be large, so it is loaded only for a search.
function loadSites() {
  return new Promise((onload, onerror) => {
    document.head.append(element("script", { src: "search-index.js", onload, onerror }));
  }).then(() =>
    window.searchIndex.sites.map((site) => ({
      site,
      weighted: [
        [4, fold(site.words.join("\n"))],
        [3, fold(site.title)],
        [1, fold(site.text)],
      ],
    })),
  );
}

function rank(sites, needles) {
  const found = [];
  for (const { site, weighted } of sites) {
    const scores = needles.map((needle) =>
      weighted.reduce((sum, [weight, text]) => (text.includes(needle) ? sum + weight : sum), 0),
    );
    if (scores.every(Boolean)) found.push({ site, score: scores.reduce((a, b) => a + b) });
  }
  // Starred sites are first among equals.
  return found.sort((a, b) => b.score - a.score || Number(b.site.starred) - Number(a.site.starred)).map(({ site }) => site);
}

// The card comes escaped from the template. Only its topics depend on the search.
function card(site, needles) {
  const matches = (word) => needles.some((needle) => fold(word).includes(needle));
  const words = [...site.words.filter(matches), ...site.words.filter((word) => !matches(word))];
  const topic = (word) =>
    element("li", {}, element("a", { href: `?q=${encodeURIComponent(word)}` }, word));
  const made = element("div", { innerHTML: site.card }).firstElementChild;
  made.querySelector(".chips").append(...words.slice(0, TOPICS_ON_A_CARD).map(topic));
  return made;
}

function offerSearch(results) {
  const input = document.querySelector("input[name=q]");
  const list = results.querySelector(".results");
  const more = document.getElementById("more");
  let loading;

  async function search() {
    const query = input.value.trim();
    results.hidden = !query;
    document.getElementById("front").hidden = Boolean(query);
    if (!query) return;
    const sites = await (loading ??= loadSites());
    if (query !== input.value.trim()) return;
    const needles = fold(query).split(/\s+/);
    const found = rank(sites, needles);
    document.getElementById("count").textContent = found.length.toLocaleString();
    more.onclick = () => {
      const shown = list.childElementCount;
      list.append(...found.slice(shown, shown + RESULTS_AT_ONCE).map((site) => card(site, needles)));
      more.hidden = list.childElementCount === found.length;
    };
    list.replaceChildren();
    more.onclick();
  }

  function typed(event) {
    if (event.isComposing) return; // pinyin that is not yet a word
    search();
    history.replaceState(null, "", `?q=${encodeURIComponent(input.value)}`);
  }

  input.addEventListener("input", typed);
  input.addEventListener("compositionend", typed);
  input.form.onsubmit = (event) => event.preventDefault();
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  search();
}

addEventListener("DOMContentLoaded", () => {
  offerLanguages();
  const results = document.getElementById("results");
  if (results) offerSearch(results);
});

// Last, since a browser that blocks storage throws here.
setLanguage(navigator.language);
setLanguage(localStorage.getItem("aggregator-language") ?? navigator.language);
