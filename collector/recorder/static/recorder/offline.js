// The service worker: the recorder opens with no connection. It never touches the API or the
// stored takes, so no new version of it, or of the page, can strand one.

const PAGES = "batao-pages";
const PICTURES = "batao-pictures";
const PATIENCE_MS = 3000;
const ASSET = /\/static\/[\w./-]+/g;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

// The first visit loads before this worker exists, so the page asks to be kept.
addEventListener("message", (event) => {
  const path = new URL(event.source.url).pathname;
  const missing = async () => (await caches.match(path)) ?? keepPage(path, await fetch(path));
  event.waitUntil(missing().then(() => event.source.postMessage("kept")));
});

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.method !== "GET") return;
  if (event.request.mode === "navigate") event.respondWith(freshPage(event, pathname));
  else if (/^\/(static|pictures)\//.test(pathname)) {
    const cacheName = pathname.startsWith("/static/") ? PAGES : PICTURES;
    const kept = caches.match(pathname, { cacheName, ignoreVary: true }).catch(() => {});
    event.respondWith(kept.then((response) => response ?? fetch(event.request)));
  }
});

async function freshPage(event, path) {
  const fetching = fetch(event.request);
  event.waitUntil(fetching.then((response) => keepPage(path, response.clone())).catch(() => {}));
  const kept = await caches.match(path).catch(() => {});
  if (!kept) return fetching;
  const fresh = fetching.then((response) => (response.status < 500 ? response : kept), () => kept);
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

const assetsOf = async (page) => new Set((await page.text()).match(ASSET));

/** A page replaces the one before only once all of its assets are here too. */
async function keepPage(path, response) {
  if (!response.ok || response.redirected) return;
  const cache = await caches.open(PAGES);
  // News such as "You are signed in" is for one visit only.
  const html = (await response.text()).replace(/<p data-news[^]*?<\/p>/g, "");
  const assets = new Set(html.match(ASSET));
  if (!assets.size) return;
  const add = async (asset) => (await cache.match(asset, { ignoreVary: true })) ?? cache.add(asset);
  await Promise.all([...assets].map(add));
  const headers = ["Content-Type", "Content-Security-Policy"].map((name) => [name, response.headers.get(name)]);
  await cache.put(path, new Response(html, { headers }));

  const paths = (await cache.keys()).map(({ url }) => new URL(url).pathname);
  for (const page of paths.filter((each) => !each.startsWith("/static/"))) {
    for (const asset of await assetsOf(await cache.match(page))) assets.add(asset);
  }
  const unused = paths.filter((each) => each.startsWith("/static/") && !assets.has(each));
  await Promise.all(unused.map((asset) => cache.delete(asset, { ignoreVary: true })));
}
