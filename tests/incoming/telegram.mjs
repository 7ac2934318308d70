// What becomes of each kind of update, field of a message, entity and rich element in grammY's types.
import { WORD, all, each, members, prefixed, typesOf } from "./table.mjs";

const TYPES = "../tools/node_modules/@grammyjs/types";
const message = typesOf(`${TYPES}/message.d.ts`);
const entities = message.match(/namespace MessageEntity \{.*?^\}/ms)[0];
const rich = typesOf(`${TYPES}/rich.d.ts`).replace(/interface Input.*?^\}/gms, "");
const typeNames = (types) => all(types, /^ *type: (.*);/gm).flatMap((line) => all(line, /"(\w+)"/g));

export const names = [
  ...members(message, "(?:Service|Common|Captionable|Media)?Message|ExternalReplyInfo"),
  ...prefixed("entity", typeNames(entities)),
  ...prefixed("rich", typeNames(rich)),
  ...prefixed("update", members(typesOf(`${TYPES}/update.d.ts`), "Update")),
];

const file = { file_id: WORD };
const point = { latitude: 1.5, longitude: 2.5 };
const paragraph = { type: "paragraph", text: WORD };
const block = (fields) => ({ rich_message: { blocks: [fields] } });
const inline = (fields) => block({ type: "paragraph", text: ["a ", fields] });
const typeOf = (name) => name.split(".")[1];

const entity = (type, fields) => ({
  text: `😀 ${WORD} z`,
  entities: [{ type, offset: 3, length: 1000, ...fields }],
});

export const read = {
  text: { text: WORD },
  entities: { text: "here", entities: [{ type: "text_link", offset: 0, length: 4, url: WORD }] },
  caption: { caption: WORD, photo: [file] },
  caption_entities: {
    caption: "here",
    caption_entities: [{ type: "text_link", offset: 0, length: 4, url: WORD }],
  },
  link_preview_options: { text: "see", link_preview_options: { url: WORD } },
  ...each("animation audio document sticker video video_note", (name) => ({ [name]: file })),
  voice: { voice: file },
  photo: { photo: [{ file_id: "small", width: 1 }, { ...file, width: 9 }] },
  live_photo: { live_photo: { file_id: "film", photo: [file] } },
  paid_media: { paid_media: { star_count: 1, paid_media: [{ type: "photo", photo: [file] }] } },
  rich_message: block(paragraph),
  contact: { contact: { first_name: "Bo", vcard: `EMAIL:${WORD}` } },
  dice: [{ dice: { emoji: WORD, value: 6 } }, `[dice: {"emoji":"${WORD}","value":6}]`],
  game: { game: { title: WORD } },
  poll: { poll: { question: "Lunch?", options: [{ text: WORD }] } },
  checklist: { checklist: { title: "Shop", tasks: [{ id: 1, text: WORD }] } },
  invoice: { invoice: { title: WORD } },
  giveaway: { giveaway: { prize_description: WORD } },
  giveaway_winners: { giveaway_winners: { winners: [{ first_name: WORD }] } },
  location: [{ location: point }, "[Location: 1.500000, 2.500000]"],
  venue: { venue: { location: point, title: WORD } },
  reply_markup: { text: "x", reply_markup: { inline_keyboard: [[{ text: "Open", url: WORD }]] } },
  via_bot: { text: "x", via_bot: { username: WORD } },
  reply_to_checklist_task_id: [{ text: WORD, reply_to_checklist_task_id: 7 }, "task_id: 7]"],
  reply_to_poll_option_id: { text: "x", reply_to_poll_option_id: WORD },

  ...each(
    `entity.mention entity.hashtag entity.cashtag entity.bot_command entity.url entity.email
     entity.phone_number entity.underline entity.text_mention entity.custom_emoji`,
    (name) => [entity(typeOf(name)), `😀 ${WORD} z`],
  ),
  "entity.bold": [entity("bold"), `😀 **${WORD} z**`],
  "entity.italic": [entity("italic"), `__${WORD} z__`],
  "entity.strikethrough": [entity("strikethrough"), `~~${WORD} z~~`],
  "entity.spoiler": [entity("spoiler"), `||${WORD} z||`],
  "entity.code": [entity("code"), `\`${WORD} z\``],
  "entity.pre": [entity("pre", { language: "c" }), `\`\`\`c\n${WORD} z\n\`\`\``],
  ...each("entity.blockquote entity.expandable_blockquote", (name) => [
    entity(typeOf(name)),
    `<blockquote>${WORD} z</blockquote>`,
  ]),
  "entity.text_link": [entity("text_link", { url: "https://a.test" }), `${WORD} z [https://a.test]`],
  "entity.date_time": [entity("date_time", { unix_time: 60 }), `${WORD} z [1970-01-01 00:01:00 UTC]`],

  ...each(
    `rich.bold rich.italic rich.underline rich.strikethrough rich.spoiler rich.date_time
     rich.text_mention rich.subscript rich.superscript rich.marked rich.code rich.bank_card_number
     rich.mention rich.hashtag rich.cashtag rich.bot_command rich.anchor_link rich.reference
     rich.reference_link`,
    (name) => inline({ type: typeOf(name), text: WORD }),
  ),
  ...each("rich.url rich.email_address rich.phone_number", (name) =>
    inline({ type: typeOf(name), text: "here", [typeOf(name)]: WORD }),
  ),
  ...each(
    "rich.paragraph rich.heading rich.pre rich.footer rich.expandable_blockquote rich.thinking",
    (name) => block({ type: typeOf(name), text: WORD }),
  ),
  ...each("rich.blockquote rich.collage rich.slideshow", (name) =>
    block({ type: typeOf(name), blocks: [paragraph] }),
  ),
  ...each("rich.animation rich.audio rich.document rich.video rich.voice_note", (name) =>
    block({ type: typeOf(name), [typeOf(name)]: file }),
  ),
  "rich.photo": block({ type: "photo", photo: [file], caption: { text: "a" } }),
  "rich.custom_emoji": inline({ type: "custom_emoji", alternative_text: WORD }),
  "rich.mathematical_expression": block({ type: "mathematical_expression", expression: WORD }),
  "rich.button": inline({ type: "button", button: { text: "Open", url: WORD } }),
  "rich.buttons": block({ type: "buttons", buttons: [{ text: WORD }] }),
  "rich.pullquote": block({ type: "pullquote", text: "a", credit: WORD }),
  "rich.details": block({ type: "details", summary: "More", blocks: [paragraph] }),
  "rich.divider": [{ rich_message: { blocks: [{ type: "divider" }, paragraph] } }, `---\n\n${WORD}`],
  "rich.map": [block({ type: "map", location: point, caption: { text: WORD } }), `2.500000]\n${WORD}`],
  "rich.list": [
    block({ type: "list", items: [{ label: "1.", has_checkbox: true, blocks: [paragraph] }] }),
    `1. [ ] ${WORD}`,
  ],
  "rich.table": [
    block({ type: "table", cells: [[{ text: "a" }, {}], [{ text: "b" }, { text: WORD }]] }),
    `| a |  |\n| b | ${WORD} |`,
  ],
};

export const told = {
  story: { story: { id: 1 } },
};

export const silent = each(
  `checklist_tasks_done checklist_tasks_added community_chat_added community_chat_removed
   community_chat_joined suggested_post_approved suggested_post_approval_failed
   suggested_post_declined suggested_post_paid suggested_post_refunded chat_owner_left
   chat_owner_changed new_chat_members left_chat_member new_chat_title new_chat_photo
   delete_chat_photo group_chat_created supergroup_chat_created channel_chat_created
   managed_bot_created poll_option_added poll_option_deleted message_auto_delete_timer_changed
   migrate_to_chat_id migrate_from_chat_id pinned_message successful_payment refunded_payment
   users_shared chat_shared connected_website write_access_allowed passport_data
   proximity_alert_triggered boost_added chat_background_set forum_topic_created
   forum_topic_edited forum_topic_closed forum_topic_reopened general_forum_topic_hidden
   general_forum_topic_unhidden giveaway_created giveaway_completed gift gift_upgrade_sent
   unique_gift paid_message_price_changed direct_message_price_changed video_chat_scheduled
   video_chat_started video_chat_ended video_chat_participants_invited web_app_data`,
  (name) => ({ [name]: {} }),
);

export const left = {
  "the route, and the time": `message_id message_thread_id from sender_chat date chat
    is_topic_message edit_date media_group_id`,
  "quotes and forwards, which have tests of their own": `reply_to_message quote external_reply
    origin reply_to_story forward_origin`,
  "how a message looks or is paid for": `sender_tag sender_boost_count has_protected_content
    show_caption_above_media has_media_spoiler effect_id paid_star_count is_paid_post
    is_from_offline rich.anchor`,
  "only in channels and from anonymous admins, who are not heard": `author_signature
    is_automatic_forward direct_messages_topic suggested_post_info update.channel_post
    update.edited_channel_post`,
  "only for a bot that has turned on business, guest, inline or ephemeral use, or payments": `
    guest_query_id guest_bot_caller_user guest_bot_caller_chat business_connection_id
    sender_business_bot receiver_user ephemeral_message_id update.business_connection
    update.business_message update.edited_business_message update.deleted_business_messages
    update.guest_message update.inline_query update.chosen_inline_result update.shipping_query
    update.pre_checkout_query update.purchased_paid_media update.managed_bot update.subscription`,
  "taken, with tests of their own": `update.update_id update.message update.edited_message
    update.callback_query`,
  "no message": `update.message_reaction update.message_reaction_count update.poll
    update.poll_answer update.my_chat_member update.chat_member update.chat_join_request
    update.chat_boost update.removed_chat_boost update.stopped_message_generation`,
};

export const lastMessage = { text: `/last ${WORD}`, document: file };

export async function place(sample, position, control) {
  for (const id of all(JSON.stringify(sample), /"file_id":"(\w+)"/g))
    await control("file", { file_id: id, text: id });
  if (position === "quoted") return { text: "why?", reply_to_message: sample };
  return position === "own" ? sample : { ...sample, forward_origin: { type: "hidden_user" } };
}
