// The service worker: the recorder opens with no connection, in each language. It never touches the
// API or the stored takes, so no new version of it, or of the page, can strand one.
//
// A page is kept under its path as it last came, and under PATH?language=CODE in each language.
// That for speakers of a campaign's second or later language has &speak=CODE too.

const PAGES = "batao-pages";
const PICTURES = "batao-pictures";
const PATIENCE_MS = 3000;
const ASSET = /\/static\/[\w./-]+/g;
// News such as "Your password has been changed", and the hint that someone is signed in.
const FOR_ONE_VISIT = /<p data-news[^]*?<\/p>| data-user="\w+"/g;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

// The first visit loads before this worker exists, so the page asks to be kept.
addEventListener("message", (event) => {
  const path = new URL(event.source.url).pathname;
  // A page of an earlier version names none.
  const keys = Array.isArray(event.data) ? event.data : [];
  event.waitUntil(inTurn(() => keepWhatIsMissing(path, keys)));
});

addEventListener("fetch", (event) => {
  const { pathname, searchParams } = new URL(event.request.url);
  if (event.request.method !== "GET") return;
  if (event.request.mode === "navigate") event.respondWith(freshPage(event, pathname, searchParams.get("speak")));
  else if (/^\/(static|pictures)\//.test(pathname)) {
    const cacheName = pathname.startsWith("/static/") ? PAGES : PICTURES;
    const kept = caches.match(pathname, { cacheName, ignoreVary: true }).catch(() => {});
    event.respondWith(kept.then((response) => response ?? fetch(event.request)));
  }
});

let lastTurn = Promise.resolve();

/** One change of the cache at a time, or one could tidy away what another has just added. */
const inTurn = (work) => (lastTurn = lastTurn.then(work).catch(() => {}));
const inLanguage = (path, language, speak) => `${path}?language=${language}${speak ? `&speak=${speak}` : ""}`;
const keptText = async (key) => (await caches.match(key))?.text();

async function freshPage(event, path, speak) {
  const fetching = fetch(event.request);
  const keep = (response) => inTurn(() => keepLatest(path, response, speak));
  event.waitUntil(fetching.then((response) => keep(response.clone()), () => {}));
  const kept = await keptPage(path, speak).catch(() => {});
  if (!kept) return fetching.catch(async () => (await caches.match(path)) ?? Response.error());
  const fresh = fetching.then((response) => (response.status < 500 ? response : kept), () => kept);
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

async function keptPage(path, speak) {
  const chosen = await keptText("/language"); // language.js puts it there.
  return (await caches.match(inLanguage(path, chosen, speak))) ?? (speak ? undefined : caches.match(path));
}

/** Keeps the page that a visit gets. If it has changed, so have its other languages. */
async function keepLatest(path, response, speak) {
  const page = await withAssets(response);
  if (!page) return;
  const cache = await caches.open(PAGES);
  const key = inLanguage(path, response.headers.get("Content-Language"), speak);
  const html = await page.clone().text();
  const copies = html === ((await keptText(key)) ?? html) ? [] : await cache.keys(path, { ignoreSearch: true });
  const outdated = copies.map(({ url }) => url).filter((url) => new URL(url).search);
  if (!speak) await cache.put(path, page.clone());
  for (const old of outdated) await cache.delete(old);
  await cache.put(key, page);
  await dropUnusedAssets(cache);
  if (outdated.length) await keepWhatIsMissing(path, outdated);
}

/** Fetches only the languages that are not here, so an unchanged page costs no data. */
async function keepWhatIsMissing(path, keys) {
  if (!(await caches.match(path))) await keepLatest(path, await fetch(path));
  const cache = await caches.open(PAGES);
  for (const key of keys) {
    if (await cache.match(key)) continue;
    const { language, speak } = Object.fromEntries(new URL(key, location).searchParams);
    // Without cookies, one of which would choose the language.
    const options = { credentials: "omit", headers: { "Accept-Language": language } };
    const page = await withAssets(await fetch(speak ? `${path}?speak=${speak}` : path, options));
    if (page) await cache.put(key, page);
  }
}

/** The copy of a page to keep, once all of its assets are here. Nothing if it is no page of ours. */
async function withAssets(response) {
  if (!response.ok || response.redirected) return;
  const cache = await caches.open(PAGES);
  const html = (await response.text()).replace(FOR_ONE_VISIT, "");
  const assets = new Set(html.match(ASSET));
  if (!assets.size) return;
  const add = async (asset) => (await cache.match(asset, { ignoreVary: true })) ?? cache.add(asset);
  await Promise.all([...assets].map(add));
  const headers = ["Content-Type", "Content-Security-Policy"].map((name) => [name, response.headers.get(name)]);
  return new Response(html, { headers });
}

async function dropUnusedAssets(cache) {
  const isAsset = ({ url }) => new URL(url).pathname.startsWith("/static/");
  const kept = await cache.keys();
  const pages = await Promise.all(kept.filter((each) => !isAsset(each)).map(keptText));
  const used = new Set(pages.join().match(ASSET));
  const unused = kept.filter((each) => isAsset(each) && !used.has(new URL(each.url).pathname));
  await Promise.all(unused.map((asset) => cache.delete(asset, { ignoreVary: true })));
}
