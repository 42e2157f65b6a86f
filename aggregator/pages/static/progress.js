// Asks for the page again, and replaces the parts that have changed.
const REST_MS = 2000;

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!part.isEqualNode(next) && !part.contains(document.activeElement)) {
      part.replaceChildren(...next.childNodes);
    }
  }
}

for (;;) {
  await new Promise((wake) => setTimeout(wake, REST_MS));
  if (!document.hidden) {
    document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  }
}
