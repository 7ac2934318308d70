// Slack's own clients, to show that the fake speaks the real protocol.
import { createRequire } from "node:module";

const require = createRequire(new URL("../tools/", import.meta.url));
const { SocketModeClient } = require("@slack/socket-mode");
const { WebClient } = require("@slack/web-api");

const [address, botToken, appToken] = process.argv.slice(2);
const slackApiUrl = `${address}/api/`;
const web = new WebClient(botToken, { slackApiUrl });
const socket = new SocketModeClient({ appToken, clientOptions: { slackApiUrl } });

const button = (text) => ({ type: "button", text: { type: "plain_text", text }, value: "yes" });
const blocks = (text, label) => [
  {
    type: "rich_text",
    elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }],
  },
  { type: "actions", elements: [button(label)] },
];

async function returnFile(channel_id, { id }) {
  const { file } = await web.files.info({ file: id });
  const headers = { Authorization: `Bearer ${botToken}` };
  const bytes = await (await fetch(file.url_private, { headers })).arrayBuffer();
  await web.filesUploadV2({ channel_id, filename: file.name, file: Buffer.from(bytes) });
}

async function recount(user) {
  const counts = [];
  for await (const { channels } of web.paginate("users.conversations", { types: "im" }))
    for (const { id: channel } of channels)
      for await (const { messages } of web.paginate("conversations.history", { channel, limit: 2 }))
        for (const { ts, reply_count } of messages)
          if (reply_count)
            counts.push((await web.conversations.replies({ channel, ts })).messages.length);
  const { channel } = await web.conversations.open({ users: user });
  await web.chat.postMessage({ channel: channel.id, text: `threads of ${counts}` });
}

socket.on("message", async ({ event, ack }) => {
  await ack();
  if (event.bot_id || event.hidden) return;
  const { channel, ts, files = [] } = event;
  const { user } = await web.users.info({ user: event.user });
  await web.reactions.add({ channel, timestamp: ts, name: "eyes" });
  for (const file of files) await returnFile(channel, file);
  const draft = await web.chat.postMessage({ channel, text: "thinking" });
  await web.chat.update({ channel, ts: draft.ts, text: "still thinking" });
  await web.chat.delete({ channel, ts: draft.ts });
  const text = `heard ${event.text} from ${user.profile.display_name}`;
  const label = event.text === "long" ? "x".repeat(76) : "Yes";
  await web.chat
    .postMessage({ channel, thread_ts: ts, text, blocks: blocks(text, label) })
    .catch((error) => web.chat.postMessage({ channel, text: `refused with ${error.data.error}` }));
});
socket.on("interactive", ({ ack }) => ack());
socket.on("slash_commands", async ({ body, ack }) => {
  await ack({ text: "pong" });
  await recount(body.user_id);
});
await socket.start();
