// Gets pictures and spoken questions ahead of need, and keeps them for offline. The next few
// pictures are decoded too.

const DECODED = 3;
const KEPT = 150;

const decoded = new Map();
const fetched = new Set();
let pictures = [];
let wanted = [];
let working = false;

const openCache = () => globalThis.caches?.open("batao-pictures").catch(() => {});

export async function fetchAhead(stimuli) {
  pictures = stimuli.map(({ url }) => url).filter(Boolean);
  wanted = stimuli.map(({ url, audio }) => url ?? audio).filter(Boolean);
  if (working) return;
  working = true;
  try {
    // One at a time, so that they never crowd out the picture on screen or an upload.
    for (let step; (step = nextStep()); ) await step();
  } catch {
    // Offline: the next call goes on from here.
  }
  working = false;
}

function nextStep() {
  for (const url of decoded.keys()) if (!wanted.includes(url)) decoded.delete(url);
  const soon = pictures.slice(0, DECODED).find((url) => !decoded.has(url));
  const later = wanted.find((url) => !fetched.has(url));
  return soon ? () => decode(soon) : later && (() => keep(later));
}

async function decode(url) {
  const picture = Object.assign(new Image(), { src: url });
  await picture.decode();
  decoded.set(url, picture);
}

/** Audio plays from memory, since a player asks for ranges, which a kept answer cannot give. */
export async function bytesOf(url) {
  const response = (await (await openCache())?.match(url, { ignoreVary: true })) ?? (await fetch(url));
  if (!response.ok) throw new Error(response.statusText);
  return response.blob();
}

async function keep(url) {
  const cache = await openCache();
  if (!(await cache?.match(url, { ignoreVary: true }))) {
    const response = await fetch(url, { priority: "low" });
    // With no room here, the browser's own cache still has it.
    await (cache && response.ok ? cache.put(url, response).catch(() => {}) : response.arrayBuffer());
    for (const old of (await cache?.keys())?.slice(0, -KEPT) ?? []) await cache.delete(old);
  }
  fetched.add(url);
}
