// What becomes of each field and type of a message, and each code in its text, in discord-api-types.
import { FormattingPatterns, MessageType } from "../tools/node_modules/discord-api-types/v10.mjs";
import { WORD, each, members, prefixed, typesOf } from "./table.mjs";

const types = typesOf("../tools/node_modules/discord-api-types/payloads/v10/message.d.ts");
const messageTypes = prefixed("type", members(types, "MessageType"));

export const names = [
  ...members(types, "APIMessageMentions|APIBaseMessage|APIBaseMessageNoChannel"),
  ...prefixed("attachment", members(types, "APIAttachment")),
  ...prefixed("embed", members(types, "APIEmbed")),
  ...prefixed("code", Object.keys(FormattingPatterns)),
  ...messageTypes,
];

const CHANNEL = "700000000000000005";
const ROLE = "700000000000000010";
const code = (written, shown = written) => [{ content: `${WORD} ${written}` }, `${WORD} ${shown}`];
const embed = (fields) => ({ embeds: [fields] });
const memberOf = (name) => name.split(".")[1];
const mention = (written) => [
  { content: `${WORD} ${written}`, mentions: [{ id: "42", username: "bo" }] },
  `${WORD} @bo`,
];

export const read = {
  content: { content: WORD },
  attachments: { attachments: [{ filename: "a.txt", text: WORD }] },
  "attachment.description": { attachments: [{ filename: "a.png", text: "x", description: WORD }] },
  sticker_items: { sticker_items: [{ name: WORD, format_type: 1 }] },
  poll: { poll: { question: { text: "Lunch?" }, answers: [{ poll_media: { text: WORD } }] } },
  components: { components: [{ type: 17, components: [{ type: 10, content: WORD }] }] },
  activity: [{ activity: { type: 3, party_id: "p" }, content: WORD }, `${WORD}\n\n[activity`],
  shared_client_theme: { shared_client_theme: { colors: [WORD] } },
  embeds: embed({ title: WORD }),
  ...each("embed.title embed.description embed.url embed.timestamp", (name) =>
    embed({ [memberOf(name)]: WORD }),
  ),
  ...each("embed.image embed.thumbnail embed.video embed.audio", (name) =>
    embed({ [memberOf(name)]: { url: WORD } }),
  ),
  ...each("embed.author embed.provider", (name) => embed({ [memberOf(name)]: { name: WORD } })),
  "embed.footer": embed({ footer: { text: WORD } }),
  "embed.fields": embed({ fields: [{ name: "Status", value: WORD }] }),
  "embed.components": embed({ components: [{ type: 10, content: WORD }] }),

  ...each("mentions code.User code.UserWithOptionalNickname", () => mention("<@42>")),
  "code.UserWithNickname": mention("<@!42>"),
  "code.Channel": code(`<#${CHANNEL}>`, "#general"),
  "code.Role": code(`<@&${ROLE}>`, "@Editors"),
  ...each("code.Timestamp code.DefaultStyledTimestamp", () =>
    code("<t:60>", "1970-01-01 00:01:00 UTC"),
  ),
  "code.StyledTimestamp": code("<t:60:R>", "1970-01-01 00:01:00 UTC"),
  ...each("code.Emoji code.StaticEmoji", () => code("<:wave:42>")),
  "code.AnimatedEmoji": code("<a:wave:42>"),
  "code.SlashCommand": code("</status:42>"),
  "code.GuildNavigation": code("<id:browse>"),
  "code.LinkedRole": code("<id:linked-roles:42>"),
  "code.GameProfile": code("<@$42>"),
};

export const told = {};

// Discord writes these itself, or a bot does.
export const silent = each(
  messageTypes.filter((name) => !/\.(Default|Reply)$/.test(name)).join(" "),
  (name) => ({ type: MessageType[memberOf(name)], content: WORD }),
);

export const left = {
  "the route, and the time": "id channel_id author timestamp edited_timestamp mention_roles",
  "with tests of their own": `type type.Default type.Reply flags referenced_message
    message_reference message_snapshots attachment.filename attachment.title attachment.size
    attachment.url`,
  "how a message looks or is delivered": `tts nonce pinned position mention_everyone
    mention_channels embed.type embed.color embed.flags`,
  "added later by other people": "reactions thread",
  "an older form of sticker_items": "stickers",
  "only in what bots and Discord write": `webhook_id application application_id interaction
    interaction_metadata role_subscription_data resolved call`,
  "about a file that the agent gets": `attachment.id attachment.content_type attachment.proxy_url
    attachment.height attachment.width attachment.placeholder attachment.placeholder_version
    attachment.ephemeral attachment.duration_secs attachment.waveform attachment.flags
    attachment.clip_participants attachment.clip_created_at attachment.application`,
};

export const lastMessage = { content: `/last ${WORD}`, attachments: [{ filename: "a", text: "a" }] };

export async function place({ content = "", attachments = [], ...fields }, position, control) {
  const files = [];
  for (const { filename, text, ...more } of attachments)
    files.push(await control("attach", { name: filename, text, ...more }));
  const message = { ...fields, attachments: files };
  if (position === "own") return { text: content, ...message };
  if (position === "forwarded") return { message_snapshots: [{ message: { content, ...message } }] };
  return { text: "why?", type: 19, referenced_message: { content, ...message } };
}
