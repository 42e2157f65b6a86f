// The static site's script: the language switch, and the search of its front page.
"use strict";

const RESULTS_AT_ONCE = 20;

function setLanguage(language) {
  // A reader of any other language gets the directory's own.
  if (/^(zh|en)\b/.test(language)) document.documentElement.lang = language.startsWith("zh") ? "zh-Hans" : "en";
}

function offerLanguages() {
  const button = document.getElementById("language");
  button.hidden = false;
  button.onclick = () => {
    setLanguage(document.documentElement.lang === "en" ? "zh" : "en");
    localStorage.setItem("aggregator-language", document.documentElement.lang);
  };
}

function nameThePage(name) {
  document.title = `${name} · ${document.querySelector("[property='og:site_name']").content}`;
}

// Reading a query: the twin of text/search_terms.py and text/search_query.py, which say why.

const MOST_WORDS = 12;
const LONGEST_QUERY = 200;
const LONGEST_NAME = 8;
const LONGEST_TO_LOOK_UP = 20;
const TERM_CHARS = 60;
const CONNECTIVES = ["的", "与", "和", "及"];
const UNSPACED = "㐀-䶿一-鿿ぁ-ヿ가-힣";
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}])`;
const CHARACTER = new RegExp(`^[${UNSPACED}]`);
const UNPRINTABLE = /[\0-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff]/g;
const GAP = `[,;!?、。|]+|(?<=[${UNSPACED}])[^\\p{L}\\p{N}${UNSPACED}]+(?=[${UNSPACED}])`;
const TERM =
  `[${UNSPACED}]|${LETTER}{1,${TERM_CHARS}}(?:\\+\\+|(?<=[cf])#)?` +
  `|(?:(?<!${LETTER})|(?<=(?<![\\p{L}\\p{N}_])(?:asp|vb)))\\.net(?!${LETTER})`;

let vocabulary; // loaded by the first search

const isCharacter = (term) => CHARACTER.test(term);
const isCountable = (word) => /^[a-z]{3,}$/.test(word);
const label = (terms) => `=${[...terms.join("")].slice(0, TERM_CHARS).join("")}`;

// Each as its terms.
function wordsOf(text) {
  const folded = text.replace(UNPRINTABLE, "").normalize("NFKC").toLowerCase();
  return folded
    .replace(/[㐀-鿿]/g, (char) => vocabulary.simplified[char] ?? char)
    .split(/\s+/)
    .flatMap((word) => word.split(new RegExp(GAP, "u")))
    .map((word) => word.match(new RegExp(TERM, "gu")))
    .filter(Boolean);
}

function pluralOf(word) {
  if (/(s|sh|ch|x)$/.test(word)) return `${word}es`;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

function numbersOf(terms) {
  const word = terms.at(-1);
  const forms = [word];
  if (isCountable(word) && !vocabulary.notPlurals.includes(word)) {
    const stems = [word.slice(0, -1), word.slice(0, -2), `${word.slice(0, -3)}y`];
    forms.push(...stems.filter((stem) => isCountable(stem) && pluralOf(stem) === word));
    if (!vocabulary.notPlurals.includes(pluralOf(word))) forms.push(pluralOf(word));
  }
  return forms.map((form) => [...terms.slice(0, -1), form]);
}

function namesOf(terms) {
  return numbersOf(terms).map((form) => vocabulary.names[label(form)]).find(Boolean);
}

function needleOf(terms) {
  const forms = (phrases) => [terms, ...phrases.map((one) => one.split(" "))].flatMap(numbersOf);
  const others = namesOf(terms) ?? [];
  const sure = others.filter((one) => !/^([a-z]{1,2}|.)$/u.test(one) && !vocabulary.ambiguous.includes(one));
  return [...new Set([...forms(sure).map((form) => form.join(" ")), ...forms(others).map(label)])];
}

async function splitWord(word) {
  if (namesOf(word)) return [word];
  async function isTopic(terms) {
    if (namesOf(terms)) return true;
    const mayAsk = word.length <= LONGEST_TO_LOOK_UP && terms.every(isCharacter);
    return mayAsk && (await postingsOf("sites", label(terms))).size > 0;
  }
  const cuts = new Set([0]);
  for (let start = 0; start < word.length; ) {
    let end = start;
    while (end < word.length && !isCharacter(word[end])) end += 1;
    for (let stop = Math.min(start + LONGEST_NAME, word.length); stop > Math.max(start + 1, end); stop -= 1) {
      if (stop - start < word.length && (await isTopic(word.slice(start, stop)))) end = stop;
    }
    if (end > start) cuts.add(start).add(end);
    start = Math.max(end, start + 1);
  }
  const places = [...cuts.add(word.length)];
  return withoutStrays(places.slice(1).map((end, n) => word.slice(places[n], end)));
}

function withoutStrays([first, ...rest]) {
  const isStray = (piece) => piece.length === 1 && isCharacter(piece[0]);
  const kept = [first];
  rest.forEach((piece, n) => {
    if (isStray(piece) && CONNECTIVES.includes(piece[0]) && n < rest.length - 1) return;
    kept.push(isStray(piece) || isStray(kept.at(-1)) ? [...kept.pop(), ...piece] : piece);
  });
  return kept;
}

async function parseQuery(text) {
  const words = wordsOf([...text].slice(0, LONGEST_QUERY).join("")).slice(0, MOST_WORDS);
  const split = await Promise.all(words.map(splitWord));
  const together = words.filter((_, n) => split[n].length > 1).map(needleOf);
  const pieces = split.flat().slice(0, 2 * MOST_WORDS);
  const needles = pieces.map(needleOf);
  for (let start = 0; start < pieces.length; ) {
    let end = Math.min(start + LONGEST_NAME, pieces.length);
    while (end > start + 1 && !namesOf(pieces.slice(start, end).flat())) end -= 1;
    if (end > start + 1) {
      together.push(needleOf(pieces.slice(start, end).flat()));
      needles.slice(start, end).forEach((needle) => needle.push(...together.at(-1)));
    }
    start = end;
  }
  return { needles, together };
}

// The indexes, as export/search_files.py writes them.

const FIELDS = 4;
const DAY = 24 * 60 * 60 * 1000;

// The places of a key, by document. Those of a lone character are under all the keys that it begins.
async function postingsOf(index, key) {
  const last = key.length === 1 && isCharacter(key) ? `${key}\uffff` : key;
  const postings = new Map();
  for (const [, [steps, places]] of await rowsOfTable(`${index}-terms`, key, last)) {
    let id = 0;
    steps.forEach((step, n) => {
      id += step;
      if (!postings.has(id)) postings.set(id, []);
      postings.get(id).push(places[n]);
    });
  }
  return postings;
}

// Enough keys to have every term of a phrase, each with its place there. The last comes first.
function keysOf(phrase) {
  const terms = phrase.split(" ");
  const keys = [];
  for (let n = terms.length - 1; n >= 0; n -= 1) {
    if (n > 0 && isCharacter(terms[n - 1])) n -= 1;
    keys.push([terms.slice(n, n + (isCharacter(terms[n]) ? 2 : 1)).join(" "), n]);
  }
  return keys;
}

// By document, the fields that have one of a needle's phrases, each with whether as a whole label.
async function fieldsWith(index, needle) {
  const found = new Map();
  async function look(phrase) {
    const parts = await Promise.all(keysOf(phrase).map(async ([key, n]) => [await postingsOf(index, key), n]));
    for (const [id, places] of parts.pop()[0]) {
      for (const place of places) {
        if (!parts.every(([later, n]) => later.get(id)?.includes(place + n * FIELDS))) continue;
        if (!found.has(id)) found.set(id, new Map());
        const fields = found.get(id);
        fields.set(place % FIELDS, fields.get(place % FIELDS) || phrase.startsWith("="));
      }
    }
  }
  await Promise.all(needle.map(look));
  return found;
}

// A test of whether a document is among those that the reader has narrowed to.
async function narrowedTo(index, asked) {
  const named = ["subject", "kind", "language"].filter((name) => asked[name]);
  const within = await Promise.all(named.map((name) => postingsOf(index, `:${name}:${asked[name]}`)));
  const isActive = asked.active ? await postedWithin(index, Number(asked.active)) : () => true;
  return (id) => within.every((ids) => ids.has(id)) && isActive(id);
}

async function postedWithin(index, days) {
  const now = new Date();
  const since = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - days) / DAY;
  const periods = await loadData(`${index}-periods`);
  const posted = await postingsOf(index, `:posted:${periods.findLast((start) => start <= since) ?? periods[0]}`);
  return (id) => posted.get(id)?.[0] >= since;
}

// The weights are those of store/directory/search.py.
const STARRED = 2;
const WEIGHT_IN = {
  sites: (fields) => [...fields].reduce((sum, [field, isLabel]) => sum + [isLabel ? 10 : 5, 6, 3, 0.5][field], 0),
  posts: (fields) => [3, 2, 1][Math.min(...fields.keys())],
};

// The documents that match, best first. Posts are numbered from the newest.
async function findIn(index, { needles, together }, asked) {
  if (!needles.length) return [];
  const lookUp = (some) => Promise.all(some.map((needle) => fieldsWith(index, needle)));
  const [each, whole, isWanted, starred] = await Promise.all([
    lookUp(needles),
    lookUp(together),
    narrowedTo(index, asked),
    index === "sites" ? postingsOf(index, ":starred") : new Map(),
  ]);
  return [...each[0].keys()]
    .filter((id) => each.every((found) => found.has(id)) && isWanted(id))
    .map((id) => ({
      id,
      isExact: whole.every((found) => found.has(id)),
      score: each.reduce((sum, found) => sum + WEIGHT_IN[index](found.get(id)), starred.has(id) ? STARRED : 0),
    }))
    .sort((a, b) => b.isExact - a.isExact || b.score - a.score || a.id - b.id)
    .map(({ id }) => id);
}

// The results.

function resultCard(index, id, needles) {
  const matches = (word) => {
    const terms = wordsOf(word).flat();
    const row = ` ${terms.join(" ")} ${label(terms)} `;
    return needles.flat().some((phrase) => row.includes(` ${phrase} `));
  };
  return index === "sites" ? siteCard(id, matches) : postCard(id);
}

function offerSearch(results) {
  const controls = ["q", "subject", "kind", "language", "active", "posts"]
    .map((name) => document.querySelector(`:is(input, select)[name=${name}]`))
    .filter(Boolean);
  const list = results.querySelector(".results");
  const count = document.getElementById("count");
  const more = document.getElementById("more");
  let latest;

  function whatIsAsked() {
    const given = controls.filter((one) => (one.type === "checkbox" ? one.checked : one.value));
    return Object.fromEntries(given.map((one) => [one.name, one.value]));
  }

  function say(total, ...states) {
    count.textContent = total.toLocaleString();
    for (const part of results.querySelectorAll("[data-for]")) part.hidden = !states.includes(part.dataset.for);
    results.setAttribute("aria-busy", "false");
  }

  async function search() {
    const asked = (latest = whatIsAsked());
    const [text, index] = [asked.q?.trim(), asked.posts ? "posts" : "sites"];
    results.hidden = !text;
    document.getElementById("front").hidden = Boolean(text);
    if (!text) return;
    results.setAttribute("aria-busy", "true");
    try {
      vocabulary = await loadData("vocabulary");
      const query = await parseQuery(text);
      const found = await findIn(index, query, asked);
      const showFrom = async (start) => {
        const ids = found.slice(start, start + RESULTS_AT_ONCE);
        const cards = await Promise.all(ids.map((id) => resultCard(index, id, query.needles)));
        if (asked !== latest) return;
        list.replaceChildren(...[...list.children].slice(0, start), ...cards);
        more.hidden = list.childElementCount === found.length;
        more.onclick = () => showFrom(start + RESULTS_AT_ONCE);
        say(found.length, index, found.length ? "" : "nothing");
      };
      await showFrom(0);
    } catch (error) {
      // A file did not load, and the last search's results must not pass for this one's.
      if (asked !== latest) return;
      list.replaceChildren();
      more.hidden = true;
      say("?", index, "failure");
      throw error;
    }
  }

  function changed(event) {
    if (event.isComposing) return; // pinyin that is not yet a word
    search();
    history.replaceState(null, "", `?${new URLSearchParams(whatIsAsked())}`);
  }

  const inAddress = new URLSearchParams(location.search);
  for (const control of controls) {
    const given = inAddress.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(given);
    else control.value = given;
    if (given && control.selectedIndex === -1) control.add(new Option(given, given, false, true));
    control.addEventListener("input", changed);
    control.addEventListener("compositionend", changed);
    control.form?.addEventListener("submit", (event) => event.preventDefault());
  }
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
