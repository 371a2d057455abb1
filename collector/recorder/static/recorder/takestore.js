// Takes on this phone. Each is written a piece at a time while it is spoken.
//
// A stored take holds all that is needed to send it, and every version of the page must be able
// to read it: add fields freely, but never rename one or raise the database's version.

import { emit } from "./page.js";

// What could not be written. It lasts only as long as the page, and the speaker is told so.
const inMemory = new Map();
let opening;

function open() {
  opening ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("batao", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("takes", { keyPath: "uuid" });
      request.result.createObjectStore("pieces");
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return opening;
}

async function transact(mode, work) {
  try {
    const transaction = (await open()).transaction(["takes", "pieces"], mode);
    const request = work(transaction.objectStore("takes"), transaction.objectStore("pieces"));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request?.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    opening = undefined; // Safari drops the connection while a page is in the background.
    throw error;
  }
}

const piecesOf = (take) => IDBKeyRange.bound([take.uuid, 0], [take.uuid, Infinity]);

/** Stores the take as it is now, with `pieces[index]` if that is new. */
export async function put(take, pieces, index) {
  const record = { ...take };
  if (!inMemory.has(take.uuid)) {
    try {
      // Bytes, because Safari loses Blobs kept in IndexedDB.
      const bytes = await pieces?.[index]?.arrayBuffer();
      return await transact("readwrite", (takes, stored) => {
        if (bytes) stored.put(bytes, [take.uuid, index]);
        takes.put(record);
      });
    } catch (error) {
      emit("storage-failed", error);
    }
  }
  inMemory.set(take.uuid, { record, pieces: pieces ?? inMemory.get(take.uuid)?.pieces });
}

export async function all() {
  const stored = await transact("readonly", (takes) => takes.getAll()).catch((error) => {
    emit("storage-failed", error);
    return [];
  });
  const held = [...inMemory.values()].map(({ record }) => record);
  const takes = [...stored.filter(({ uuid }) => !inMemory.has(uuid)), ...held];
  return takes.sort((a, b) => a.madeAt - b.madeAt);
}

export async function audioOf(take) {
  const pieces =
    inMemory.get(take.uuid)?.pieces ??
    (await transact("readonly", (_, stored) => stored.getAll(piecesOf(take))));
  return new Blob(pieces, { type: take.type });
}

export async function remove(take) {
  const wasHeld = inMemory.delete(take.uuid);
  try {
    await transact("readwrite", (takes, stored) => {
      stored.delete(piecesOf(take));
      takes.delete(take.uuid);
    });
  } catch (error) {
    if (!wasHeld) throw error;
  }
}

export const anyOnlyInMemory = () => inMemory.size > 0;
