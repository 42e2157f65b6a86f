
// The static site's data, as export/data_files.py writes it. A file is loaded when it is first needed.
const ROOT = new URL(".", document.currentScript.src);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // strings become text, never markup
  return made;
}

// What failed is tried again the next time.
function remembering(load) {
  const known = new Map();
  return (name) => {
    if (!known.has(name)) {
      known.set(name, load(name));
      known.get(name).catch(() => known.delete(name));
    }
    return known.get(name);
  };
}

const loadScript = remembering(
  (path) =>
    new Promise((resolve, reject) => {
      const script = element("script", { src: new URL(path, ROOT) });
      script.onload = () => resolve(script.data);
      script.onerror = () => reject(new Error(`can't load ${path}`));
      document.head.append(script);
    }),
);

const loadManifest = () => loadScript("search-index.js");

const loadData = remembering(async (name) => {
  const packed = await loadScript(`search/${name}.js?${(await loadManifest()).version}`);
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
});

async function fromSequence(name, number) {
  const size = (await loadManifest()).sizes[name];
  return (await loadData(`${name}-${Math.floor(number / size)}`))[number % size];
}

// Those with keys from `from` up to and including `to`.
async function rowsOfTable(name, from, to) {
  const ranges = await loadData(`${name}-keys`);
  const files = ranges.flatMap(([first, last], n) => (first <= to && last >= from ? loadData(`${name}-${n}`) : []));
  return (await Promise.all(files)).flat().filter(([key]) => key >= from && key <= to);
}

async function fromTable(name, key) {
  return (await rowsOfTable(name, key, key))[0]?.[1];
}
