// What a message shows. tests/incoming/whatsapp.mjs says what becomes of every kind.
import { proto } from "baileys";
import { describeMedia } from "./media.js";

// Kinds that accompany or modify another message, or that only the apps read.
const SILENT = new RegExp(
  "^(protocol|reaction|enc|pollUpdate|album|keepInChat|pinInChat|secretEncrypted|placeholder|" +
    "stickerSyncRmr|messageHistory|statusNotification|call$|chat$|$)",
);
const NO_CONTENT = /^(messageContextInfo|.*KeyDistributionMessage)$/;
const MEDIA = /^(image|video|ptv|audio|document|sticker)$/;
const NOT_SHOWN = new RegExp(
  "^(contextInfo|messageContextInfo|token|inviteCode|mimetype|fileLength)$|" +
    "(Id|Key|Jid|Hash|[dD]irectPath|Argb|[wW]idth|[hH]eight|Timestamp)$",
);

// Of these kinds, only these members are shown beside the text and the file. Of any other, all are.
/** @type {Record<string, string[] | undefined>} */
const EXTRAS = {
  conversation: [],
  extendedText: ["videoContentUrl", "musicMetadata"],
  image: ["accessibilityLabel", "interactiveAnnotations", "annotations"],
  video: ["accessibilityLabel", "interactiveAnnotations", "annotations"],
  ptv: ["accessibilityLabel"],
  audio: ["accessibilityLabel"],
  document: ["accessibilityLabel"],
  sticker: ["accessibilityLabel"],
  location: ["url", "comment"],
  liveLocation: [],
  contact: [],
  contactsArray: [],
};

/**
 * Takes off the wrappers, such as that of a disappearing message. Enums become names, whether or
 * not the message has been on disk.
 * @param {import("baileys").proto.IMessage | null | undefined} wrapped
 * @returns {{kind: string, body: any, envelope: any}} `envelope` is the messageContextInfo
 */
export function unwrap(wrapped) {
  const message = proto.Message.fromObject(wrapped ?? {});
  let content = proto.Message.toObject(message, { longs: Number, enums: String });
  for (let envelope = {}; ; ) {
    envelope = { ...envelope, ...content.messageContextInfo };
    const type = Object.keys(content).find((name) => !NO_CONTENT.test(name)) ?? "";
    const body = type === "conversation" ? { text: content[type] } : (content[type] ?? {});
    if (typeof body.message !== "object")
      return { kind: type.replace(/Mess+age.*/, ""), body, envelope };
    content = body.message;
  }
}

/**
 * A photo or video in high definition, or the film of a motion photo, follows the ordinary one.
 * @param {ReturnType<typeof unwrap>} content
 */
export function isSilent({ kind, body, envelope }) {
  return (
    SILENT.test(kind) ||
    /DUAL_UPLOAD|MOTION_PHOTO/.test(envelope.messageAssociation?.associationType) ||
    /_CHILD$/.test(body.contextInfo?.pairedMediaType)
  );
}

/**
 * A copy with only what a person could see. Files within it go to `files`.
 * @param {any} value
 * @param {object[]} files
 * @returns {unknown}
 */
function visible(value, files) {
  if (value instanceof Uint8Array) return undefined;
  if (Array.isArray(value)) return value.map((item) => visible(item, files));
  if (typeof value !== "object") return value;
  const members = Object.entries(value).filter(([name]) => !NOT_SHOWN.test(name));
  return Object.fromEntries(
    members.map(([name, member]) => {
      const kind = name.match(/(image|video|audio|document|sticker)(Message)?$/i)?.[1];
      const file = kind && describeMedia(kind.toLowerCase(), member);
      if (file) files.push(file);
      return [name, file ? member.caption : visible(member, files)];
    }),
  );
}

/** @param {any} body */
function textOf({ text, caption, contextInfo }) {
  let written = text ?? caption ?? "";
  for (const { groupJid, groupSubject } of contextInfo?.groupMentions ?? [])
    written = written.replaceAll(`@${groupJid}`, () => `@${groupSubject}`);
  return written;
}

/**
 * The members of claw-wa-bridge(7)'s message that a quote has too.
 * @param {ReturnType<typeof unwrap>} content
 */
export function describeContent({ kind, body }) {
  const { degreesLatitude: latitude, degreesLongitude: longitude, name, address } = body;
  const text = textOf(body);
  const own = describeMedia(kind, body);
  const files = own ? [own] : [];
  const extras = EXTRAS[kind];
  const rest = extras
    ? Object.fromEntries(extras.map((member) => [member, body[member]]))
    : { ...body, text: undefined, caption: undefined };
  const shown = visible(rest, files);
  const details = {
    [kind]: shown,
    link: text.includes(body.matchedText) ? undefined : body.matchedText,
    advert: visible(body.contextInfo?.externalAdReply ?? body.contextInfo?.quotedAd, files),
  };
  const empty = !extras && !text && !files.length && JSON.stringify(shown) === "{}";
  const contacts = kind === "contact" ? [body] : body.contacts;
  return {
    content: text,
    media: files[0],
    more_media: files.slice(1),
    location: /^(location|liveLocation)$/.test(kind) ? { latitude, longitude, name, address } : undefined,
    vcards: contacts?.map((/** @type {any} */ contact) => contact.vcard),
    details,
    unsupported: empty || (MEDIA.test(kind) && !own) ? kind || "viewOnce" : undefined,
  };
}
