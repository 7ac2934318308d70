// A loopback WhatsApp that the real Baileys links to. Run it as `node server.mjs KEY CERTIFICATE`.
// It prints its address and its media host's. Tests steer it by POSTing JSON to /_/NAME.
import { hkdfSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import * as wa from "./baileys.mjs";
import { publish, startMediaHost } from "./media.mjs";
import { accept } from "./noise.mjs";
import { Service } from "./service.mjs";

const { node, getBinaryNodeChildBuffer: bytesOf } = wa;
const service = new Service();
let said = 0;
let codeRequest;

console.info = console.warn = () => {}; // libsignal prints its sessions

async function wait(select, count, timeout = 30) {
  const signal = AbortSignal.timeout(timeout * 1000);
  while (select().length < count) await once(service, "change", { signal });
  return select();
}

async function compose(text, file, contextInfo) {
  if (!file)
    return contextInfo ? { extendedTextMessage: { text, contextInfo } } : { conversation: text };
  const ptt = file.kind === "voice";
  const type = ptt ? "audio" : (file.kind ?? "document");
  const body = await publish(Buffer.from(file.text), type, file.damaged);
  return { [`${type}Message`]: { ...body, caption: text, fileName: file.name, ptt, contextInfo } };
}

const controls = {
  scan({ qr }) {
    const [, , identityKey, secret] = qr.split(",").map((field) => Buffer.from(field, "base64"));
    service.link(service.account.vouchFor(identityKey, secret));
  },
  async enter_code({ code }) {
    const wrapped = bytesOf(codeRequest, "link_code_pairing_wrapped_companion_ephemeral_pub");
    const { offer, finish } = await service.account.enterCode(code, wrapped);
    service.notify("link_code_companion_reg", offer);
    const [answer] = await once(service, "companion_finish");
    service.link(finish(bytesOf(answer, "link_code_pairing_wrapped_key_bundle")));
  },
  /** Asks for a new secret in the QR code, and fails unless that is acknowledged. */
  async refresh() {
    const id = service.notify("companion_reg_refresh", node("companion_reg_refresh"));
    const isAck = (call) => call.method === "ack" && call.id === id && call.class === "notification";
    await wait(() => service.calls.filter(isAck), 1);
  },
  /** `context` is a contextInfo, `content` a whole message, and `attrs` more for the stanza. */
  async say({
    text,
    sender = "15550100",
    chat = sender,
    file,
    context,
    content,
    attrs,
    garbled,
    id = `3A${++said}`,
  }) {
    await service.deliver(
      { ...attrs, id },
      service.phoneOf(sender),
      String(chat),
      content ?? (await compose(text, file, context)),
      garbled,
    );
    return { id };
  },
  async publish({ text, type }) {
    const body = await publish(Buffer.from(text), type);
    return { ...body, mediaKey: Buffer.from(body.mediaKey).toString("base64") };
  },
  /** With the `secret` of the original message, in base64, it is encrypted as newer apps do. */
  edit({ id, text, secret, sender = "15550100" }) {
    const key = { id, fromMe: true };
    const content = { protocolMessage: { key, type: 14, editedMessage: { conversation: text } } };
    if (!secret) return controls.say({ sender, content });
    const { lid } = service.phoneOf(sender);
    const use = `${id}${lid}${lid}Message Edit`;
    const sealing = Buffer.from(hkdfSync("sha256", Buffer.from(secret, "base64"), "", use, 32));
    const [plain, encIv] = [wa.proto.Message.encode(content).finish(), randomBytes(12)];
    const encPayload = wa.aesEncryptGCM(plain, sealing, encIv, Buffer.alloc(0));
    const secretEncryptedMessage = { targetMessageKey: key, encPayload, encIv, secretEncType: 2 };
    return controls.say({ sender, content: { secretEncryptedMessage } });
  },
  /** Ends the connection with a stream error. 401 also unlinks the device. */
  end({ code }) {
    if (code === 401) service.device = undefined;
    service.online = false;
    service.client.send(node("stream:error", { code: String(code) }));
  },
  /** The owner's phone could not decrypt that message. */
  ask_again({ id }) {
    const { lid, creds } = service.phoneOf("15550100");
    service.client.send(
      node("receipt", { id, type: "retry", from: lid }, [
        node("retry", { id, count: "1", v: "1" }),
        node("registration", {}, wa.encodeBigEndian(creds.registrationId)),
      ]),
    );
  },
  refuse: ({ error }) => service.refusals.push(String(error)),
  messages: ({ match = "", count = 0, timeout }) =>
    wait(
      () => service.messages.filter(({ text }) => new RegExp(match, "s").test(text)),
      count,
      timeout,
    ),
  calls: ({ method, count = 0, timeout }) =>
    wait(() => service.calls.filter((call) => !method || call.method === method), count, timeout),
};

const server = http.createServer(async (request, response) => {
  try {
    const result = await controls[request.url.slice("/_/".length)](await json(request));
    response.end(JSON.stringify(result ?? null));
  } catch (error) {
    response.writeHead(500).end(JSON.stringify({ error: error.stack, messages: service.messages }));
  }
});

new wa.WebSocketServer({ server }).on("connection", (socket) => {
  socket.on("error", () => {}); // a killed bridge resets its connection
  accept(socket)
    .then((client) => service.serve(client))
    .catch(console.error);
});

service.on("companion_hello", (request) => (codeRequest = request));
service.mediaHost = await startMediaHost(process.argv[2], process.argv[3], (path) =>
  service.note("download", { path }),
);
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(`http://127.0.0.1:${server.address().port} https://${service.mediaHost}`);
