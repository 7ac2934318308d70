// Files that people send. Nothing is fetched until the receiver asks for it.
import { aesDecryptWithIV, getMediaKeys, hmacSign } from "baileys";
import { Refusal } from "./refusal.js";

const LARGEST = 100 << 20;
const MAC_LENGTH = 10;

// The host in a message is never used, because its sender chooses it.
const HOST = process.env.CLAW_WHATSAPP_MEDIA ?? "https://mmg.whatsapp.net";

/** @type {Record<string, import("baileys").MediaType | undefined>} */
const KEY_TYPES = {
  image: "image",
  video: "video",
  ptv: "video",
  audio: "audio",
  document: "document",
  sticker: "sticker",
};

/** @param {any} value bytes, or base64 if the message has been on disk */
const base64 = (value) => Buffer.from(value, "base64").toString("base64");

/**
 * `ref` is all that a download needs, so that no message has to be kept for one.
 * @param {string} kind
 * @param {any} body
 */
export function describeMedia(kind, body) {
  if (!KEY_TYPES[kind] || !body?.mediaKey || !body.directPath) return undefined;
  return {
    ref: `${kind} ${base64(body.mediaKey)} ${body.directPath}`,
    kind: body.ptt ? "voice" : KEY_TYPES[kind],
    name: body.fileName,
    size: Number(body.fileLength ?? 0),
  };
}

/** @param {string} ref */
export async function download(ref) {
  const [kind, key, path] = ref.split(" ");
  const type = KEY_TYPES[kind];
  if (!type || !path?.startsWith("/")) throw new Refusal(400, "that is no media reference");
  const response = await fetch(HOST + path, { signal: AbortSignal.timeout(600_000) });
  if (!response.ok || !response.body)
    throw new Refusal(response.status < 500 ? 410 : 502, `WhatsApp answers ${response.status}`);

  const chunks = [];
  let length = 0;
  for await (const chunk of response.body) {
    if ((length += chunk.length) > LARGEST) throw new Refusal(413, "the file is too large");
    chunks.push(chunk);
  }
  const encrypted = Buffer.concat(chunks);
  const cipherText = encrypted.subarray(0, -MAC_LENGTH);
  const { iv, cipherKey, macKey = Buffer.of() } = await getMediaKeys(key, type);
  const mac = hmacSign(Buffer.concat([iv, cipherText]), macKey).subarray(0, MAC_LENGTH);
  if (!mac.equals(encrypted.subarray(-MAC_LENGTH))) throw new Refusal(410, "the file is damaged");
  return aesDecryptWithIV(cipherText, cipherKey, iv);
}
