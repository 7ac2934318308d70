// Sends through a real Telegram client, and prints what the fake makes of each call.
import { createRequire } from "node:module";

const { Api, InlineKeyboard, InputFile } = createRequire(new URL("../tools/", import.meta.url))(
  "grammy",
);
const [apiRoot, token] = process.argv.slice(2);
const api = new Api(token, { apiRoot });
const [owner, group] = [1001, -100];

const styled = (...entities) => api.sendMessage(owner, "😀 ab", { entities });
const button = (data) =>
  api.sendMessage(owner, "a", { reply_markup: new InlineKeyboard().text("b", data) });
const react = (emoji) => api.setMessageReaction(owner, 1, [{ type: "emoji", emoji }]);
const file = (text) => new InputFile(Buffer.from(text), "a.png");
const { message_id: id } = await api.sendMessage(owner, "first");

const calls = {
  entity: () => styled({ type: "bold", offset: 0, length: 5 }),
  overrun: () => styled({ type: "bold", offset: 0, length: 6 }),
  halved: () => styled({ type: "bold", offset: 1, length: 2 }),
  relative: () => styled({ type: "text_link", offset: 3, length: 2, url: "src/a.c" }),
  topic: () => api.sendMessage(group, "a", { message_thread_id: 7 }),
  general: () => api.sendMessage(group, "a", { message_thread_id: 1 }),
  orphan: () => api.sendMessage(owner, "a", { reply_parameters: { message_id: 999 } }),
  button: () => button("é".repeat(32)),
  wordy: () => button("é".repeat(33)),
  eyes: () => react("👀"),
  tick: () => react("✅"),
  edit: () => api.editMessageText(owner, id, "second"),
  again: () => api.editMessageText(owner, id, "second"),
  delete: () => api.deleteMessage(owner, id),
  gone: () => api.editMessageText(owner, id, "third"),
  document: () => api.sendDocument(owner, file("<html>"), { caption: "a" }),
  caption: () => api.sendDocument(owner, file("<html>"), { caption: "a".repeat(1025) }),
  photo: () => api.sendPhoto(owner, file("<html>")),
};
for (const [name, call] of Object.entries(calls)) {
  const verdict = await call().then(
    () => "ok",
    (error) => error.description ?? error,
  );
  console.log(`${name}: ${verdict}`);
}
