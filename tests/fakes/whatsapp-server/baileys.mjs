// The bridge's own copy of Baileys, whose primitives the server is made from.
export * from "../../../lib/channels/whatsapp/bridge/node_modules/baileys/lib/index.js";
export { makeLibSignalRepository } from "../../../lib/channels/whatsapp/bridge/node_modules/baileys/lib/Signal/libsignal.js";
export { WebSocketServer } from "../../../lib/channels/whatsapp/bridge/node_modules/ws/wrapper.mjs";

export const node = (tag, attrs = {}, content = undefined) => ({ tag, attrs, content });
