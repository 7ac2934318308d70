// Sends messages. For that it keeps recent messages, and each chat's disappearing-message timer.
import { generateMessageIDV2, proto } from "baileys";
import { isSilent, unwrap } from "./content.js";
import { JsonStore } from "./disk.js";
import { isChatMessage, jidsOf } from "./incoming.js";
import { socket, status } from "./link.js";
import { Refusal } from "./refusal.js";

/** @typedef {{jid: string, id?: string, reply_to?: string}} Address */

const RECENT_MAX = 256;
const ACK_WITHIN = 20_000;

const timers = new JsonStore("timers"); // of disappearing messages, in seconds, by chat
const sent = new JsonStore("sent"); // by id, once the server has taken them
const sentIds = sent.keys();

/** @type {Map<string, import("baileys").WAMessage>} to quote or react to; never on disk */
const received = new Map();

/** @param {import("baileys").WAMessage} message */
export async function rememberIncoming(message) {
  received.set(message.key.id ?? "", message);
  if (received.size > RECENT_MAX) received.delete(received.keys().next().value ?? "");

  const content = unwrap(message.message);
  const { kind, body } = content;
  const setsTimer = kind === "protocol" && body.type === "EPHEMERAL_SETTING";
  if (!setsTimer && (isSilent(content) || !isChatMessage(message))) return;
  const seconds = (setsTimer ? body.ephemeralExpiration : body.contextInfo?.expiration) || 0;
  for (const jid of await jidsOf(message.key.remoteJid))
    if ((timers.get(jid) ?? 0) !== seconds) timers.commit(jid, seconds || null);
}

/** @param {import("baileys").WAMessageKey} key */
export async function findSent({ id }) {
  const message = id && sent.get(id);
  return message ? proto.Message.fromObject(message) : undefined;
}

/** @param {unknown} jid */
function connectionTo(jid) {
  if (typeof jid !== "string" || !/^[\d-]+@(s\.whatsapp\.net|lid|g\.us)$/.test(jid))
    throw new Refusal(400, `${jid} is not the address of a WhatsApp chat`);
  if (!socket || status.state !== "connected")
    throw new Refusal(503, `WhatsApp is ${status.state.replace("_", " ")}`);
  return socket;
}

/**
 * Succeeds only once the server has the message, which Baileys does not wait for.
 * @param {Address} address
 * @param {import("baileys").AnyMessageContent} content
 */
async function deliver({ jid, id = generateMessageIDV2(), reply_to = "" }, content) {
  if (sentIds.includes(id)) return { id };
  const connection = connectionTo(jid);
  /** @type {(node?: import("baileys").BinaryNode) => void} */
  let settle = () => {};
  /** @type {Promise<import("baileys").BinaryNode | undefined>} */
  const acknowledged = new Promise((resolve) => (settle = resolve));
  const abandon = () => settle();
  let deadline;
  connection.ws.on(`TAG:${id}`, settle).on("close", abandon);
  try {
    const options = {
      messageId: id,
      quoted: received.get(reply_to),
      ephemeralExpiration: timers.get(jid),
    };
    const made = await connection.sendMessage(jid, content, options);
    deadline = setTimeout(abandon, ACK_WITHIN);
    const ack = await acknowledged;
    if (!ack) throw new Refusal(504, "WhatsApp did not acknowledge the message");
    const error = Number(ack.attrs.error);
    if (error)
      throw new Refusal(error === 429 || error >= 500 ? 502 : 422, `WhatsApp gives error ${error}`);
    sentIds.push(id);
    if (sentIds.length > RECENT_MAX) sent.put(sentIds.shift() ?? "", null);
    sent.put(id, made?.message);
    return { id };
  } finally {
    clearTimeout(deadline);
    connection.ws.off(`TAG:${id}`, settle).off("close", abandon);
  }
}

/** @param {Address & {message: unknown}} request */
export function sendText({ message, ...address }) {
  if (typeof message !== "string" || !message.trim())
    throw new Refusal(400, "the message is empty");
  return deliver(address, { text: message, linkPreview: null });
}

/** @param {Address & {kind: string, file: unknown, message?: string}} request */
export async function sendFile({ kind, file, message: caption, ...address }) {
  if (!(file instanceof File)) throw new Refusal(400, "there is no file");
  const bytes = Buffer.from(await file.arrayBuffer());
  const mimetype = file.type;
  switch (kind) {
    case "image":
      return deliver(address, { image: bytes, mimetype, caption });
    case "video":
      return deliver(address, { video: bytes, mimetype, caption });
    case "audio":
      return deliver(address, { audio: bytes, mimetype });
    case "voice":
      return deliver(address, { audio: bytes, mimetype: "audio/ogg; codecs=opus", ptt: true });
    default:
      return deliver(address, { document: bytes, mimetype, caption, fileName: file.name });
  }
}

/** @param {{jid: string}} request */
export async function showTyping({ jid }) {
  await connectionTo(jid).sendPresenceUpdate("composing", jid);
  return {};
}

/** @param {{jid: string, target: string, emoji: string}} request */
export function react({ jid, target, emoji }) {
  const key = received.get(target)?.key;
  if (!key) throw new Refusal(410, "that message is too old to react to");
  return deliver({ jid }, { react: { text: emoji, key } });
}
