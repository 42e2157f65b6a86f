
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

async function fromTable(name, key) {
  const file = (await loadData(`${name}-keys`)).findLastIndex((first) => first <= key);
  return file < 0 ? undefined : (await loadData(`${name}-${file}`)).find((row) => row[0] === key)?.[1];
}
