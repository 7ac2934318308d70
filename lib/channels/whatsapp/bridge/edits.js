// Reads an edit. Newer apps encrypt one under the secret that came with the original message.
import { aesDecryptGCM, hkdf, proto } from "baileys";
import { unwrap } from "./content.js";

const SECRETS_MAX = 1000;

/** @type {Map<string, Uint8Array>} by sender and id; never on disk */
const secrets = new Map();

/**
 * @param {string[]} senders the JIDs of one person
 * @param {string | null | undefined} id
 * @param {Uint8Array | undefined} secret
 */
export function rememberSecret(senders, id, secret) {
  if (secret) secrets.set(`${senders[0]} ${id}`, secret);
  if (secrets.size > SECRETS_MAX) secrets.delete(secrets.keys().next().value ?? "");
}

/**
 * The id of the message that this one edits, if it is an edit.
 * @param {ReturnType<typeof unwrap>} content
 * @returns {string | undefined}
 */
export function editedId({ kind, body }) {
  if (kind === "protocol" && body.type === "MESSAGE_EDIT") return body.key?.id;
  if (body.secretEncType === "MESSAGE_EDIT") return body.targetMessageKey?.id;
  return undefined;
}

/**
 * The message as edited, or nothing if its secret is not known.
 * @param {ReturnType<typeof unwrap>} edit
 * @param {string[]} senders the key is made from one of these, and the edit does not say which
 * @returns {import("baileys").proto.IMessage | undefined}
 */
export function editedMessage(edit, senders) {
  const { body } = edit;
  const id = editedId(edit);
  const secret = senders.map((jid) => secrets.get(`${jid} ${id}`)).find(Boolean);
  if (!body.encPayload || !secret) return body.editedMessage;
  for (const jid of senders) {
    const key = hkdf(secret, 32, { info: `${id}${jid}${jid}Message Edit` });
    try {
      const plain = aesDecryptGCM(body.encPayload, key, body.encIv, Buffer.alloc(0));
      return unwrap(proto.Message.decode(plain)).body.editedMessage;
    } catch {
      continue;
    }
  }
  return undefined;
}
