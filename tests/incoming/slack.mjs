// What becomes of each field and subtype of a message, each block and each element in @slack/types.
import { WORD, all, each, members, prefixed, typesOf } from "./table.mjs";

const typesIn = (name) => typesOf(`../tools/node_modules/@slack/types/dist/${name}.d.ts`);
const events = typesIn("events/message");
const union = (types, name) => types.match(new RegExp(`type ${name} = (.*);`))[1].split(" | ");
const subtypes = prefixed("subtype", all(events, /subtype: '(\w+)'/g));
const blocks = prefixed("block", union(typesIn("block-kit/blocks"), "KnownBlock"));
const fields = (types, names) => [...new Set(members(types, names))];

export const names = [
  ...fields(events, "(?:GenericMessage|FileShareMessage|MeMessage|ThreadBroadcastMessage)Event"),
  ...prefixed("file", fields(events, "File")),
  ...prefixed("attachment", fields(typesIn("message-attachments"), "MessageAttachment")),
  ...union(typesIn("block-kit/block-elements"), "RichTextElement"),
  ...blocks,
  ...subtypes,
];

const memberOf = (name) => name.split(".")[1];
const attachment = (fields) => ({ attachments: [fields] });
const link = "https://acme.slack.com/x";
// Slack writes each element of a person's rich text into `text` too, as such a code.
const code = (written, shown = written) => [{ text: `${WORD} ${written}` }, `${WORD} ${shown}`];

export const read = {
  text: code("*a* `b` &lt;c&gt; &amp;", "*a* `b` <c> &"),
  ...each("files file.id subtype.file_share", () => ({ files: [{ name: "a.txt", text: WORD }] })),
  "file.title": { files: [{ name: "a.png", text: "x", title: WORD }] },
  ...each("file.is_external file.url_private", () => ({
    files: [{ name: "Plan", is_external: true, url_private: `https://docs.example/${WORD}` }],
  })),
  ...each("subtype.me_message subtype.thread_broadcast", (name) => ({
    subtype: memberOf(name),
    text: WORD,
  })),

  blocks: { blocks: [{ type: "section", text: { type: "mrkdwn", text: WORD } }] },
  ...each(blocks.filter((name) => name !== "block.RichTextBlock").join(" "), (name) => ({
    blocks: [{ type: memberOf(name), elements: [{ text: WORD }] }],
  })),
  "block.RichTextBlock": [
    { bot_id: "B9", blocks: [{ type: "rich_text", elements: [{ elements: [{ text: WORD }] }] }] },
    WORD,
    "quoted forwarded",
  ],

  attachments: attachment({ is_share: true, text: WORD }),
  ...each(
    `attachment.fallback attachment.pretext attachment.author_name attachment.author_link
    attachment.author_subname attachment.title attachment.title_link attachment.text
    attachment.image_url attachment.thumb_url attachment.footer attachment.ts`,
    (name) => attachment({ [memberOf(name)]: WORD }),
  ),
  "attachment.blocks": attachment({ blocks: [{ type: "table", rows: [[{ text: WORD }]] }] }),
  "attachment.fields": attachment({ fields: [{ title: "Status", value: WORD }] }),
  "attachment.actions": attachment({ actions: [{ type: "button", text: WORD }] }),
  "attachment.preview": attachment({ preview: { title: { text: WORD } } }),

  RichTextText: { text: WORD },
  RichTextUserMention: code("<@U0000042>", "@bo"),
  RichTextChannelMention: code("<#C0000005|>", "#general"),
  RichTextUsergroupMention: code("<!subteam^S1|@editors>", "@editors"),
  RichTextBroadcastMention: code("<!here>", "@here"),
  RichTextDate: code("<!date^60^{date}|then>", "1970-01-01 00:01:00 UTC"),
  RichTextEmoji: code(":wave:"),
  RichTextColor: code("#F405B3"),
  RichTextLink: code(`<${link}?a&amp;b|plan> <mailto:a@b.c|a@b.c>`, `plan (${link}?a&b) a@b.c`),
  ...each(
    `RichTextAttachmentMention RichTextCanvas RichTextMessageMention RichTextWorkObjectMention
    RichTextWorkflowMention`,
    () => code(`<${link}>`, link),
  ),
};

export const told = {
  "file.mode": { files: [{ name: "deleted", mode: "tombstone" }] },
};

// Slack writes these itself, or a bot does.
export const silent = each(
  subtypes.filter((name) => !(name in read)).join(" "),
  (name) => ({ subtype: memberOf(name), text: WORD }),
);

export const left = {
  "the route, and the time": `type subtype event_ts team channel channel_type user ts thread_ts
    parent_user_id client_msg_id root`,
  "with tests of their own": "bot_id edited file.name file.size",
  "how a message looks or is delivered": `bot_profile upload display_as_bot x_files
    attachment.color attachment.author_icon attachment.footer_icon attachment.mrkdwn_in
    attachment.callback_id attachment.app_id attachment.bot_id`,
  "the preview of a link that the agent has": "attachment.is_app_unfurl attachment.app_unfurl_url",
  "added later by other people": `is_starred pinned_to reactions name count users thread_ts
    reply_count reply_users_count latest_reply reply_users`,
  "only for an app with Slack's assistant view": "assistant_thread app_context",
  "only in a canvas, or what Slack writes": `RichTextCanvasMessageUnfurl RichTextCanvasUserMention
    RichTextTeamMention`,
  "about a file that the agent gets": prefixed(
    "file",
    `created mimetype filetype pretty_type user editable external_type is_public public_url_shared
    display_as_bot username url_private_download thumb_64 thumb_80 thumb_160 thumb_360 thumb_360_w
    thumb_360_h thumb_360_gif thumb_480 thumb_720 thumb_960 thumb_1024 permalink permalink_public
    edit_link image_exif_rotation original_w original_h deanimate_gif preview preview_highlight
    lines lines_more preview_is_truncated has_rich_preview shares channels groups users pinned_to
    reactions is_starred num_stars initial_comment comments_count`.split(/\s+/),
  ).join(" "),
};

export const lastMessage = { text: `/last ${WORD}`, files: [{ name: "a", text: "a" }] };

export async function place({ files: given, ...message }, position, control) {
  for (const file of given ?? []) {
    const stored = file.mode === "tombstone" ? { id: "F0", ...file } : await control("attach", file);
    message.files = [...(message.files ?? []), stored];
  }
  if (position === "own") return message;
  const shared = attachment({ is_share: true, author_name: "bo", ...message });
  return position === "forwarded" ? shared : { text: "why?", ...shared };
}
