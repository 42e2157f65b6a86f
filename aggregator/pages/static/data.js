
// Loading data from a script, since a page opened from file:// may not fetch JSON.
const loadedData = new Map();

const loadData = (src) => {
  if (!loadedData.has(src)) {
    const script = Object.assign(document.createElement("script"), { src });
    const data = new Promise((resolve, reject) => {
      script.onload = () => resolve(script.data);
      script.onerror = () => {
        loadedData.delete(src);
        reject(new Error(`can't load ${src}`));
      };
    });
    loadedData.set(src, data);
    document.head.append(script);
  }
  return loadedData.get(src);
};
