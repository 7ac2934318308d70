// What becomes of each kind of message in Baileys' protobuf, and each field of its context.
import { WORD, each, members, prefixed, typesOf } from "./table.mjs";

const types = typesOf("../../lib/channels/whatsapp/bridge/node_modules/baileys/WAProto/index.d.ts");
const partlyRead = "(?:ExtendedText|Image|Video|Audio|Document|Sticker|(?:Live)?Location|Contact|ContactsArray)Message";

export const names = [
  ...members(types, "IMessage"),
  ...prefixed("context", members(types, "IContextInfo")),
  ...prefixed("body", members(types, `I${partlyRead}`)),
];

const file = (type, fields) => ({ upload: WORD, type, ...fields });
const text = { extendedTextMessage: { text: WORD } };
const vcard = `BEGIN:VCARD\nFN:${WORD}\nEND:VCARD`;
const withContext = (contextInfo, words = "see") => ({
  extendedTextMessage: { text: words, contextInfo },
});
const kinds = (list, body) => each(list, (name) => ({ [name]: body }));
const hd = { messageAssociation: { associationType: 10, parentMessageKey: { id: "3A1" } } };

export const read = {
  conversation: [{ conversation: WORD }, WORD, "own quoted"],
  extendedTextMessage: text,
  imageMessage: { imageMessage: file("image") },
  ...kinds("videoMessage ptvMessage", file("video")),
  audioMessage: { audioMessage: file("audio") },
  documentMessage: { documentMessage: file("document") },
  stickerMessage: { stickerMessage: file("sticker") },
  contactMessage: { contactMessage: { vcard } },
  contactsArrayMessage: { contactsArrayMessage: { contacts: [{ vcard }] } },
  locationMessage: { locationMessage: { degreesLatitude: 1.5, name: WORD } },
  liveLocationMessage: [
    { liveLocationMessage: { degreesLatitude: 1.5, caption: WORD } },
    `${WORD}\n\n[Location: 1.5`,
  ],
  ...kinds(
    `viewOnceMessage viewOnceMessageV2 viewOnceMessageV2Extension ephemeralMessage editedMessage
     documentWithCaptionMessage groupMentionedMessage botInvokeMessage lottieStickerMessage
     eventCoverImage statusMentionMessage pollCreationOptionImageMessage groupStatusMentionMessage
     pollCreationMessageV4 statusAddYours groupStatusMessage groupStatusMessageV2
     limitSharingMessage botTaskMessage questionMessage botForwardedMessage questionReplyMessage
     commentMessage deviceSentMessage`,
    { message: text },
  ),
  ...kinds("pollCreationMessage pollCreationMessageV2 pollCreationMessageV3 pollCreationMessageV5", {
    name: "Lunch?",
    options: [{ optionName: WORD }],
  }),
  ...kinds("pollResultSnapshotMessage pollResultSnapshotMessageV3 stickerPackMessage", { name: WORD }),
  eventMessage: { eventMessage: { name: "Party", location: { address: WORD } } },
  ...kinds("sendPaymentMessage requestPaymentMessage", { noteMessage: text }),
  ...kinds("listMessage listResponseMessage scheduledCallCreationMessage", { title: WORD }),
  ...kinds("buttonsResponseMessage templateButtonReplyMessage", { selectedDisplayText: WORD }),
  ...kinds("interactiveMessage interactiveResponseMessage", { body: { text: WORD } }),
  ...kinds("newsletterAdminInviteMessage newsletterFollowerInviteMessageV2", { newsletterName: WORD }),
  ...kinds("statusQuestionAnswerMessage questionResponseMessage statusQuotedMessage", { text: WORD }),
  buttonsMessage: { buttonsMessage: { contentText: "Pick", imageMessage: file("image") } },
  templateMessage: { templateMessage: { hydratedTemplate: { hydratedContentText: WORD } } },
  highlyStructuredMessage: { highlyStructuredMessage: { params: [WORD] } },
  groupInviteMessage: { groupInviteMessage: { groupName: WORD } },
  productMessage: { productMessage: { product: { title: "Hat", productImage: file("image") } } },
  orderMessage: { orderMessage: { message: WORD } },
  invoiceMessage: { invoiceMessage: { note: WORD } },
  bcallMessage: { bcallMessage: { caption: WORD } },
  richResponseMessage: { richResponseMessage: { submessages: [{ messageText: WORD }] } },
  paymentInviteMessage: [{ paymentInviteMessage: { serviceType: 3 } }, '{"serviceType":"UPI"}'],
  scheduledCallEditMessage: [{ scheduledCallEditMessage: { editType: 1 } }, '"CANCEL"'],
  callLogMesssage: [{ callLogMesssage: { durationSecs: 61 } }, '[callLog: {"durationSecs":61}]'],

  "body.text": text,
  "body.caption": { imageMessage: { upload: "x", type: "image", caption: WORD } },
  "body.accessibilityLabel": {
    stickerMessage: { upload: "x", type: "sticker", accessibilityLabel: WORD },
  },
  ...each("body.interactiveAnnotations body.annotations", (name) => ({
    imageMessage: { upload: "x", type: "image", [name.slice(5)]: [{ location: { name: WORD } }] },
  })),
  ...each("body.matchedText body.videoContentUrl", (name) => ({
    extendedTextMessage: { text: "see", [name.slice(5)]: WORD },
  })),
  "body.musicMetadata": { extendedTextMessage: { text: "hear", musicMetadata: { title: WORD } } },
  ...each("body.name body.address body.url body.comment", (name) => ({
    locationMessage: { degreesLatitude: 1.5, [name.slice(5)]: WORD },
  })),
  "context.externalAdReply": withContext({ externalAdReply: { title: WORD } }),
  "context.quotedAd": withContext({ quotedAd: { caption: WORD } }),
  "context.groupMentions": withContext(
    { groupMentions: [{ groupJid: "1@g.us", groupSubject: WORD }] },
    "ask @1@g.us",
  ),
};

export const told = {
  ...kinds("requestPhoneNumberMessage declinePaymentRequestMessage cancelPaymentRequestMessage", {}),
  statusStickerInteractionMessage: { statusStickerInteractionMessage: {} },
  "body.viewOnce": { imageMessage: { viewOnce: true } },
};

export const silent = {
  ...kinds(
    `call chat protocolMessage reactionMessage encReactionMessage encCommentMessage
     encEventResponseMessage pollUpdateMessage keepInChatMessage pinInChatMessage albumMessage
     secretEncryptedMessage placeholderMessage stickerSyncRmrMessage messageHistoryBundle
     messageHistoryNotice statusNotificationMessage fastRatchetKeySenderKeyDistributionMessage
     messageContextInfo`,
    {},
  ),
  associatedChildMessage: {
    associatedChildMessage: { message: { imageMessage: file("image") } },
    messageContextInfo: hd,
  },
  "context.pairedMediaType": { videoMessage: file("video", { contextInfo: { pairedMediaType: 2 } }) },
};

const context = (list) => prefixed("context", list.split(/\s+/)).join(" ");
const body = (list) => prefixed("body", list.split(/\s+/)).join(" ");

export const left = {
  "keys, which Baileys reads": "senderKeyDistributionMessage",
  "quotes, forwards, mentions and timers, which have tests of their own": context(`stanzaId
    participant quotedMessage questionReplyQuotedMessage mentionedJid isForwarded expiration
    forwardedNewsletterMessageInfo forwardedAiBotMessageInfo`),
  "a mention of everyone does not address the bot": context("nonJidMentions"),
  "labels and bookkeeping": context(`remoteJid forwardingScore forwardOrigin placeholderKey
    ephemeralSettingTimestamp ephemeralSharedSecret disappearingMode actionLink groupSubject
    parentGroupJid trustBannerType trustBannerAction isSampled businessMessageForwardInfo
    featureEligibilities rankingVersion memberLabel isQuestion quotedType botMessageSharingInfo
    statusAttributionType statusSourceType statusAttributions isGroupStatus statusAudienceMetadata`),
  "advertisers' tracking": context(`conversionSource conversionData conversionDelaySeconds utm
    entryPointConversionSource entryPointConversionApp entryPointConversionDelaySeconds
    entryPointConversionExternalSource entryPointConversionExternalMedium smbClientCampaignId
    smbServerCampaignId dataSharingContext alwaysShowAdAttribution ctwaSignals ctwaPayload
    urlTrackingMap`),
  "read with their kind, above": body(`contextInfo vcard contacts displayName fileName fileLength
    ptt mediaKey directPath degreesLatitude degreesLongitude`),
  "the preview of a link that the agent gets": body(`title description previewType doNotPlayInline
    inviteLinkGroupType inviteLinkGroupTypeV2 inviteLinkParentGroupSubjectV2
    inviteLinkParentGroupThumbnailV2 videoHeight videoWidth faviconMMSMetadata linkPreviewMetadata
    paymentLinkMetadata paymentExtendedMetadata endCardTiles`),
  "how a text looks": body("textArgb backgroundArgb font"),
  "how a live location moves": body(`isLive accuracyInMeters speedInMps sequenceNumber timeOffset
    degreesClockwiseFromMagneticNorth`),
  "about a file that the agent gets": body(`mimetype fileSha256 fileEncSha256 height width seconds
    mediaKeyTimestamp mediaKeyDomain jpegThumbnail pngThumbnail thumbnailDirectPath thumbnailSha256
    thumbnailEncSha256 thumbnailHeight thumbnailWidth firstScanSidecar firstScanLength scansSidecar
    scanLengths experimentGroupId midQualityFileSha256 midQualityFileEncSha256 staticUrl qrUrl
    imageSourceType videoSourceType gifPlayback gifAttribution streamingSidecar processedVideos
    externalShareFullVideoDurationInSeconds motionPhotoPresentationOffsetMs metadataUrl waveform
    pageCount contactVcard firstFrameLength firstFrameSidecar isAnimated stickerSentTs isAvatar
    isAiSticker isLottie`),
};

export const lastMessage = { documentMessage: file("document", { caption: `/last ${WORD}` }) };

async function upload(value, control) {
  if (value.upload)
    Object.assign(value, await control("publish", { text: value.upload, type: value.type }));
  for (const member of Object.values(value))
    if (typeof member === "object") await upload(member, control);
}

export async function place(content, position, control) {
  await upload(content, control);
  if (position === "quoted") return { text: "why?", context: { quotedMessage: content } };
  let [inner] = Object.values(content);
  while (typeof inner.message === "object") [inner] = Object.values(inner.message);
  if (position === "forwarded") inner.contextInfo = { ...inner.contextInfo, isForwarded: true };
  return { content };
}
