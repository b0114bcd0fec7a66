// Shows the copies that offline.js has kept, when the network does not answer. It stores nothing.

const PAGES = /^\/(projects\/\d+\/label\/(quick\/)?)?$/;
const PATIENCE_MS = 5000;
const openedFromCopies = new Set();

async function page(event) {
  const fresh = fetch(event.request);
  const copy = (await caches.match(event.request, { ignoreSearch: true })) ?? (await wayToADesk(event.request));
  if (!copy) return fresh;
  const response = await Promise.race([fresh.catch(() => null), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  if (response && response.status < 500) return response;
  openedFromCopies.add(event.resultingClientId);
  return copy;
}

// The installed app opens on the home page, which someone who came by a link has never seen.
async function wayToADesk({ url }) {
  const name = new URL(url).pathname === "/" && (await caches.keys()).find((other) => other.startsWith("pages "));
  const [desk] = name ? await (await caches.open(name)).keys() : [];
  return desk && Response.redirect(desk.url);
}

// A copy goes with the files that were kept beside it, and must not wait for each in turn.
async function file({ request, clientId }) {
  const kept = await caches.match(request);
  if (kept && openedFromCopies.has(clientId)) return kept;
  return fetch(request).catch(() => kept ?? Response.error());
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  if (method !== "GET") return;
  if (mode === "navigate" && PAGES.test(new URL(url).pathname)) event.respondWith(page(event));
  else if (url.startsWith(new URL(".", location))) event.respondWith(file(event));
});
