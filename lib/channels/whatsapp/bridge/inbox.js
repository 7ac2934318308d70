// Keeps each incoming message on disk until the receiver confirms it.
import { JsonStore } from "./disk.js";

const store = new JsonStore("inbox");

/** @type {{cursor: string, message: import("baileys").WAMessage}[]} oldest first */
export const waiting = store.keys().map((cursor) => ({ cursor, message: store.get(cursor) }));

let last = Number(waiting.at(-1)?.cursor ?? 0);

/** @param {import("baileys").WAMessage} message */
export function keep(message) {
  last = Math.max(last + 1, Date.now() * 1000);
  const cursor = String(last).padStart(16, "0");
  store.commit(cursor, message);
  waiting.push({ cursor, message });
}

/**
 * Removes that message and all before it. A cursor that is not ours removes nothing.
 * @param {string} cursor
 */
export function confirm(cursor) {
  const count = waiting.findIndex((entry) => entry.cursor === cursor) + 1;
  for (const entry of waiting.splice(0, count)) store.put(entry.cursor, null);
}
