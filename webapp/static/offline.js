// A copy of the page, which the service worker shows when there is no network. It needs HTTPS.

export const canOpenOffline = "serviceWorker" in navigator && "caches" in window;

// Call it before any script has changed the page. The copy holds no texts: the hand keeps those.
export async function keepCopy(user) {
  if (!canOpenOffline || "isCopy" in document.body.dataset) return;
  const copy = document.documentElement.cloneNode(true);
  copy.querySelector("body").dataset.isCopy = "";
  const start = copy.querySelector("#start");
  if (start) start.textContent = JSON.stringify({ ...JSON.parse(start.textContent), items: [], request: null }).replaceAll("<", "\\u003c");
  if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const files = new Set(loaded.filter((url) => url.startsWith(new URL(".", import.meta.url))));
  const headers = { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'" };
  try {
    await navigator.serviceWorker.register(new URL("service_worker.js", import.meta.url), { scope: "/" });
    await (await caches.open("files")).addAll([...files]);
    if (document.body.dataset.user !== user) return;
    await (await caches.open(`pages ${user}`)).put(location.pathname, new Response(`<!doctype html>${copy.outerHTML}`, { headers }));
  } catch {
    // The network went, or storage is off. The page works on, and the next visit tries again.
  }
}

export async function forgetCopies(isAllowed) {
  const names = canOpenOffline ? await caches.keys().catch(() => []) : [];
  for (const name of names.filter((other) => other.startsWith("pages "))) {
    const user = name.slice("pages ".length);
    if (!isAllowed(`${user} /`)) await caches.delete(name);
    else {
      const cache = await caches.open(name);
      for (const { url } of await cache.keys()) if (!isAllowed(`${user} ${url}`)) await cache.delete(url);
    }
  }
}
