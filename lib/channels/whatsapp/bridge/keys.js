// The link's keys. Baileys' own store overwrites in place, so a crash there unlinks the device.
import { initAuthCreds, proto } from "baileys";
import { JsonStore } from "./disk.js";

const store = new JsonStore("keys");

/** @type {import("baileys").SignalKeyStore} */
const keys = {
  get(type, ids) {
    const revive = (/** @type {any} */ value) =>
      value && type === "app-state-sync-key"
        ? proto.Message.AppStateSyncKeyData.fromObject(value)
        : value;
    return Object.fromEntries(ids.map((id) => [id, revive(store.get(`${type}-${id}`))]));
  },
  set(changes) {
    for (const [type, values] of Object.entries(changes))
      for (const [id, value] of Object.entries(values)) store.put(`${type}-${id}`, value);
    store.sync();
  },
};

/** @type {import("baileys").AuthenticationState} */
export const auth = { creds: store.get("creds") ?? initAuthCreds(), keys };

export function saveCreds() {
  store.commit("creds", auth.creds);
}

export function forgetKeys() {
  store.commit("creds", null);
  for (const key of store.keys()) store.put(key, null);
  auth.creds = initAuthCreds();
}
