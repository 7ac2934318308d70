// Converts WhatsApp's messages to the format of claw-wa-bridge(7).
import { isLidUser, jidNormalizedUser } from "baileys";
import { describeContent, isSilent, unwrap } from "./content.js";
import { editedId, editedMessage, rememberSecret } from "./edits.js";
import { auth } from "./keys.js";
import { account } from "./link.js";

/** @typedef {import("baileys").WAMessage} Message */

/**
 * Whether a person wrote it, in a chat. A message that could not be decrypted has no content, and
 * may come again under the same id.
 * @param {Message} message
 */
export function isChatMessage({ key, message }) {
  const content = unwrap(message);
  const inChat = /@(s\.whatsapp\.net|lid|g\.us)$/.test(key.remoteJid ?? "");
  return inChat && Boolean(key.isViewOnce || editedId(content) || !isSilent(content));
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

/** @param {Message} message */
export async function describe({ key, message, pushName, messageTimestamp }) {
  const [chat, ...chatAliases] = await jidsOf(key.remoteJid);
  const senders = await jidsOf(key.participant || (key.fromMe ? account()[0] : key.remoteJid));
  const received = unwrap(message);
  const edits = editedId(received);
  const content = edits ? unwrap(editedMessage(received, senders)) : received;
  const context = content.body.contextInfo ?? {};
  const { messageSecret, messageAssociation } = received.envelope;
  rememberSecret(senders, key.id, messageSecret);
  const quoted = context.quotedMessage ?? context.questionReplyQuotedMessage?.quotedQuestion;
  const described = describeContent(content);
  return {
    id: key.id,
    chat_jid: chat,
    sender: senders[0],
    sender_name: pushName ?? "",
    timestamp: String(messageTimestamp),
    chat_aliases: chatAliases,
    sender_aliases: senders.slice(1),
    edits,
    forwarded: Boolean(context.isForwarded),
    author:
      context.forwardedNewsletterMessageInfo?.newsletterName ??
      context.forwardedAiBotMessageInfo?.botName,
    mentions: context.mentionedJid?.map(jidNormalizedUser),
    album: messageAssociation?.parentMessageKey?.id,
    quote: quoted && {
      id: context.stanzaId,
      sender: (await jidsOf(context.participant))[0],
      ...describeContent(unwrap(quoted)),
    },
    // An edit of a caption comes without the file, which stays as it was.
    ...(edits && described.content ? { content: described.content } : described),
  };
}
