// Converts WhatsApp's messages to the format of claw-wa-bridge(7).
import { getContentType, isLidUser, jidNormalizedUser, normalizeMessageContent } from "baileys";
import { auth } from "./keys.js";
import { account } from "./link.js";
import { describeMedia } from "./media.js";

/** @typedef {import("baileys").WAMessage} Message */

// Kinds that accompany or modify another message, and need no answer. An edit is a protocolMessage.
const IGNORED = /^(protocol|reaction|enc|pollUpdate|album|keepInChat|pinInChat|secretEncrypted)/;
const TEXT = /^(conversation|extendedText|)$/;

/**
 * @param {import("baileys").proto.IMessage | null | undefined} wrapped
 * @returns {{kind: string, body: any, text: string}}
 */
export function unwrap(wrapped) {
  const content = normalizeMessageContent(wrapped);
  const type = getContentType(content);
  const body = /** @type {any} */ (type && content?.[type]) ?? {};
  const text = type === "conversation" ? body : (body.text ?? body.caption ?? "");
  return { kind: type?.replace(/Message.*/, "") ?? "", body, text };
}

/**
 * Whether a person wrote it, in a chat. A message that could not be decrypted has no content, and
 * may come again under the same id.
 * @param {Message} message
 */
export function isChatMessage({ key, message }) {
  const { kind } = unwrap(message);
  const inChat = /@(s\.whatsapp\.net|lid|g\.us)$/.test(key.remoteJid ?? "");
  return inChat && Boolean(key.isViewOnce || (kind && !IGNORED.test(kind)));
}

/**
 * A JID, and the same person's other one (phone number or LID) if the server has given it.
 * @param {string | null | undefined} given
 */
export async function jidsOf(given) {
  const jid = jidNormalizedUser(given ?? undefined);
  if (account().includes(jid)) return account();
  const [user, server] = jid.split("@");
  if (server === "g.us") return [jid];
  const key = isLidUser(jid) ? `${user}_reverse` : user;
  const other = (await auth.keys.get("lid-mapping", [key]))[key];
  const alias = `${other}@${isLidUser(jid) ? "s.whatsapp.net" : "lid"}`;
  // Baileys may wrongly map a recipient to the account's own number, from a message sent to them.
  return other && !account().includes(alias) ? [jid, alias] : [jid];
}

/**
 * @param {string} kind
 * @param {any} body
 */
function describeContent(kind, body) {
  switch (kind) {
    case "conversation":
    case "extendedText":
      return {};
    case "location":
    case "liveLocation": {
      const { degreesLatitude: latitude, degreesLongitude: longitude, name, address } = body;
      return { location: { latitude, longitude, name, address } };
    }
    case "contact":
      return { vcards: [body.vcard] };
    case "contactsArray":
      return { vcards: body.contacts?.map((/** @type {any} */ contact) => contact.vcard) };
    default: {
      const media = describeMedia(kind, body);
      return media ? { media } : { unsupported: kind || "viewOnce" };
    }
  }
}

/** @param {Message} message */
export async function describe({ key, message, pushName, messageTimestamp }) {
  const { kind, body, text } = unwrap(message);
  const context = body.contextInfo ?? {};
  const quoted = unwrap(context.quotedMessage);
  const [chat, ...chatAliases] = await jidsOf(key.remoteJid);
  const author = key.participant || (key.fromMe ? account()[0] : key.remoteJid);
  const [sender, ...senderAliases] = await jidsOf(author);
  return {
    id: key.id,
    chat_jid: chat,
    sender,
    sender_name: pushName ?? "",
    content: text,
    timestamp: String(messageTimestamp),
    chat_aliases: chatAliases,
    sender_aliases: senderAliases,
    forwarded: Boolean(context.isForwarded),
    mentions: context.mentionedJid?.map(jidNormalizedUser),
    album: message?.messageContextInfo?.messageAssociation?.parentMessageKey?.id,
    quote: context.quotedMessage && {
      id: context.stanzaId,
      sender: jidNormalizedUser(context.participant),
      content: TEXT.test(quoted.kind) ? quoted.text : `[${quoted.kind}] ${quoted.text}`.trim(),
    },
    ...describeContent(kind, body),
  };
}
