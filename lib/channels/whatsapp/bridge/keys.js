// The link's keys. Baileys' own store overwrites in place, so a crash there unlinks the device.
import { initAuthCreds, proto } from "baileys";
import { Shelf } from "./disk.js";

const shelf = new Shelf("keys");

/** @type {import("baileys").SignalKeyStore} */
const keys = {
  get(type, ids) {
    const revive = (/** @type {any} */ value) =>
      value && type === "app-state-sync-key"
        ? proto.Message.AppStateSyncKeyData.fromObject(value)
        : value;
    return Object.fromEntries(ids.map((id) => [id, revive(shelf.get(`${type}-${id}`))]));
  },
  set(changes) {
    for (const [type, values] of Object.entries(changes))
      for (const [id, value] of Object.entries(values)) shelf.put(`${type}-${id}`, value);
    shelf.sync();
  },
};

/** @type {import("baileys").AuthenticationState} */
export const auth = { creds: shelf.get("creds") ?? initAuthCreds(), keys };

export function saveCreds() {
  shelf.commit("creds", auth.creds);
}

export function forgetKeys() {
  shelf.commit("creds", null);
  for (const key of shelf.keys()) shelf.put(key, null);
  auth.creds = initAuthCreds();
}
