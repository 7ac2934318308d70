// Reports each message as it is decrypted. Baileys itself emits one only after sending the receipt,
// and a crash in between would lose it.
import { DEFAULT_CONNECTION_CONFIG, cleanMessage, decodeMessageNode } from "baileys";
import { proto, unpadRandomMax16 } from "baileys";

/** @type {WeakMap<object, import("baileys").BinaryNode>} by ciphertext */
const stanzas = new WeakMap();

/**
 * The repository is given only a ciphertext, and the stanza says whose message that is.
 * @param {import("baileys").BinaryNode} stanza
 */
export function noteStanza(stanza) {
  for (const { content } of Array.isArray(stanza.content) ? stanza.content : [])
    if (content instanceof Uint8Array) stanzas.set(content, stanza);
}

/**
 * @param {import("baileys").BinaryNode} stanza
 * @param {Uint8Array} plaintext
 * @param {import("baileys").Contact} me
 */
function messageOf(stanza, plaintext, { id, lid = "" }) {
  const { fullMessage } = decodeMessageNode(stanza, id, lid);
  const content = proto.Message.decode(unpadRandomMax16(plaintext));
  fullMessage.message = content.deviceSentMessage?.message ?? content;
  cleanMessage(fullMessage, id, lid);
  return fullMessage;
}

/**
 * `onMessage` runs inside the transaction that uses up the message's key. If we die before it ends,
 * the key is still there when WhatsApp sends the message again.
 * @param {(message: import("baileys").WAMessage) => void} onMessage
 * @returns {import("baileys").SocketConfig["makeSignalRepository"]}
 */
export function watchedRepository(onMessage) {
  return (auth, ...rest) => {
    const repository = DEFAULT_CONNECTION_CONFIG.makeSignalRepository(auth, ...rest);
    const keys = /** @type {import("baileys").SignalKeyStoreWithTransaction} */ (auth.keys);

    /** @type {(ciphertext: Uint8Array, lock: string, decrypt: () => Promise<Uint8Array>) => Promise<Uint8Array>} */
    const watch = (ciphertext, lock, decrypt) =>
      keys.transaction(async () => {
        const plaintext = await decrypt();
        const stanza = stanzas.get(ciphertext);
        const { me } = /** @type {import("baileys").AuthenticationCreds} */ (auth.creds);
        if (stanza && me) onMessage(messageOf(stanza, plaintext, me));
        return plaintext;
      }, lock);

    return {
      ...repository,
      decryptMessage: (given) =>
        watch(given.ciphertext, given.jid, () => repository.decryptMessage(given)),
      decryptGroupMessage: (given) =>
        watch(given.msg, given.group, () => repository.decryptGroupMessage(given)),
    };
  };
}
