// The service worker. The network always comes first, so a new deployment is used at once. The
// cache holds one whole deployment: the last that opened its model. It never sees a fragment.

const CACHE = `riskglass ${registration.scope}`;
const PAGE = registration.scope;
const PATIENCE_MS = 4000;

// Pages that came from the cache. All their files must too, or two deployments could mix.
const cachedPages = new Set();

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

// One list at a time, or an earlier one could delete what a later one added.
let queue = Promise.resolve();
addEventListener("message", (event) => event.waitUntil((queue = queue.then(() => answer(event)))));
addEventListener("fetch", (event) => {
  const { mode, url } = event.request;
  if (mode !== "navigate") event.respondWith(file(event));
  else if ([PAGE, `${PAGE}index.html`].includes(url.split(/[?#]/)[0])) event.respondWith(page(event));
});

// Tells the page whether all of its files are now kept.
async function answer({ data: { page, files }, source, ports: [port] }) {
  const urls = [...new Set([page, ...files])].filter((url) => url.startsWith(PAGE));
  try {
    if (!cachedPages.has(source.id)) await keep(page, urls);
    port.postMessage((await Promise.all(urls.map(cached))).every(Boolean));
  } catch {
    port?.postMessage(false);
  }
}

async function keep(page, urls) {
  const cache = await caches.open(CACHE);
  // The browser has just loaded these, so its own copies serve. `addAll` stores all or none.
  await cache.addAll(urls.map((url) => new Request(url, { cache: "force-cache" })));
  if (page !== PAGE) await cache.put(PAGE, await cache.match(page));
  for (const old of await cache.keys()) {
    if (old.url !== PAGE && !urls.includes(old.url)) await cache.delete(old);
  }
}

const cached = (url) => caches.match(url, { cacheName: CACHE, ignoreVary: true });

async function page(event) {
  const url = event.request.url.split("#")[0];
  const fresh = fetch(url, { cache: "no-cache", redirect: "manual" });
  const slow = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => {}), slow]);
  const kept = !(response?.status < 500) && (await cached(PAGE));
  if (kept) cachedPages.add(event.resultingClientId);
  return kept || fresh;
}

async function file({ request, clientId }) {
  const kept = cachedPages.has(clientId) && (await cached(request.url));
  return kept || fetch(request).catch(async () => (await cached(request.url)) ?? Response.error());
}
