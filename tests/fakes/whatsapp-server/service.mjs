// WhatsApp's servers, as one linked device meets them. Everyone is addressed by LID, as is usual now.
import { EventEmitter } from "node:events";
import * as wa from "./baileys.mjs";
import { retrieve } from "./media.mjs";
import { Phone } from "./phone.mjs";

const { node, getBinaryNodeChild: child, getBinaryNodeChildren: children } = wa;
const SERVER = "s.whatsapp.net";
const UNASKED = 5; // of a backlog
const LARGEST_BATCH = 50; // a client cannot count on getting all that it asks for
const now = () => String(Math.floor(Date.now() / 1000));

export class Service extends EventEmitter {
  account = new Phone("15550999", "4200000000999");
  phones = [this.account, new Phone("15550100", "4200000000001")];
  calls = []; // {method, ...}: what the device has done
  messages = []; // what it has posted
  undelivered = new Map(); // stanzas, by id, until the device gives a receipt
  refusals = []; // error codes for the next messages
  client; // the connection, if there is one
  device; // once linked: {jid, key, takeBundle}
  online = false;
  mediaHost;

  note(method, details) {
    this.calls.push({ method, ...details });
    this.emit("change");
  }

  /** By a number, or by either JID of any of its devices. */
  phoneOf(name) {
    const [user] = String(name).match(/\d+/);
    const known = this.phones.find(({ jid, lid }) =>
      [jid, lid].some((own) => own.startsWith(`${user}@`)),
    );
    return known ?? this.phones[this.phones.push(new Phone(user, `77${user}`)) - 1];
  }

  async serve(client) {
    Object.assign(this, { client, online: false });
    if (client.login.devicePairingData) {
      const refs = [1, 2, 3].map((n) => node("ref", {}, Buffer.from(`ref-${n}`)));
      client.send(
        node("iq", { type: "set", id: "pair", from: SERVER }, [node("pair-device", {}, refs)]),
      );
    } else if (this.device?.key.equals(client.key)) {
      client.send(node("success", { lid: this.device.jid, t: now() }));
    } else {
      client.send(node("failure", { reason: "401" }));
    }
    const { primary, secondary, tertiary } = client.login.userAgent.appVersion;
    const version = [primary, secondary, tertiary].join(".");
    this.note(client.login.devicePairingData ? "register" : "login", { version });
    for await (const stanza of client.stanzas) {
      if (stanza.tag === "iq") this.answer(client, stanza);
      else if (stanza.tag === "message") await this.post(client, stanza);
      else if (child(stanza, "offline_batch"))
        this.sendBacklog(client, Number(child(stanza, "offline_batch").attrs.count));
      else this.note(stanza.tag, stanza.attrs);
      if (stanza.tag === "receipt" || stanza.tag === "ack")
        this.undelivered.delete(stanza.attrs.id);
    }
    if (this.client === client) this.online = false;
    this.note("close");
  }

  notify(type, content) {
    const id = `n${this.calls.length}`;
    this.client.send(node("notification", { type, id, from: SERVER }, [content]));
    return id;
  }

  link(identity) {
    const [jid, lid] = [this.account.jid, this.account.lid].map((user) => user.replace("@", ":2@"));
    const success = [
      node("device-identity", {}, identity),
      node("device", { jid, lid }),
      node("platform", { name: "android" }),
    ];
    this.client.send(
      node("iq", { type: "set", id: "linked", from: SERVER }, [node("pair-success", {}, success)]),
    );
  }

  answer(client, stanza) {
    const [query] = stanza.content ?? [];
    if (query?.tag === "pair-device-sign") {
      this.device = { jid: this.account.lid.replace("@", ":2@"), key: client.key };
      this.phones.forEach((phone) => phone.forgetSessions());
      return client.send(node("stream:error", { code: "515" }));
    }
    if (stanza.attrs.type === "result") return;
    const result = this.resultOf(query, stanza);
    client.send(
      node("iq", { type: "result", id: stanza.attrs.id, from: SERVER }, result && [result]),
    );
    if (query?.tag !== "active") return;
    client.sentLate = new Set();
    const count = String(this.undelivered.size);
    if (this.undelivered.size) client.send(node("ib", {}, [node("offline_preview", { count })]));
    this.sendBacklog(client, UNASKED);
  }

  /** What was kept for the device comes in batches, and nothing new comes until it has had all. */
  sendBacklog(client, wanted) {
    if (this.online) return;
    const left = [...this.undelivered.values()].filter((late) => !client.sentLate.has(late));
    const batch = left.slice(0, Math.min(wanted, LARGEST_BATCH));
    for (const late of batch) {
      client.sentLate.add(late);
      client.send({ ...late, attrs: { ...late.attrs, offline: "1" } });
    }
    if (batch.length < left.length) return;
    client.send(node("ib", {}, [node("offline", { count: String(client.sentLate.size) })]));
    this.online = true;
    this.note("active");
  }

  resultOf(query, stanza) {
    switch (query?.tag) {
      case "count":
        return node("count", { value: String(this.device.preKeys?.length ?? 0) });
      case "digest":
        return node("digest");
      case "registration":
        return this.keepPreKeys(stanza);
      case "key":
        return node(
          "list",
          {},
          query.content.map(({ attrs: { jid } }) => this.phoneOf(jid).bundle(jid)),
        );
      case "usync":
        return node("usync", {}, [
          node(
            "list",
            {},
            child(query, "list").content.map((user) => this.devicesOf(user.attrs.jid)),
          ),
        ]);
      case "query": {
        const members = this.phones.map(({ jid, lid }) =>
          node("participant", { jid: lid, phone_number: jid }),
        );
        return node("group", { id: stanza.attrs.to, addressing_mode: "lid" }, members);
      }
      case "media_conn":
        return node("media_conn", { auth: "any", ttl: "300" }, [
          node("host", { hostname: this.mediaHost }),
        ]);
      case "link_code_companion_reg":
        this.emit(query.attrs.stage, query);
        return this.note(query.attrs.stage, query.attrs);
    }
  }

  devicesOf(jid) {
    const devices = node("devices", {}, [node("device-list", {}, [node("device", { id: "0" })])]);
    return node(
      "user",
      { jid },
      jid.endsWith("@lid") ? [devices] : [devices, node("lid", { val: this.phoneOf(jid).lid })],
    );
  }

  keepPreKeys(upload) {
    const publicKey = (holder, tag) => wa.generateSignalPubKey(child(holder, tag).content);
    const preKey = (key) => ({
      keyId: wa.getBinaryNodeChildUInt(key, "id", 3),
      publicKey: publicKey(key, "value"),
      signature: child(key, "signature")?.content,
    });
    this.device.preKeys = child(upload, "list").content.map(preKey);
    this.device.takeBundle = () => ({
      registrationId: wa.getBinaryNodeChildUInt(upload, "registration", 4),
      identityKey: publicKey(upload, "identity"),
      signedPreKey: preKey(child(upload, "skey")),
      preKey: this.device.preKeys.shift(),
    });
  }

  /** From the device. Each phone that it is meant for must be able to read it. */
  async post(client, stanza) {
    const { id, to } = stanza.attrs;
    const error = this.refusals.shift();
    this.note("send", { id, to });
    client.send(node("ack", { class: "message", id, from: to, ...(error && { error }) }));
    if (error) return;

    const reader = this.phoneOf(wa.isJidGroup(to) ? "15550100" : to);
    let content;
    for (const copy of children(child(stanza, "participants"), "to")) {
      const phone = this.phoneOf(copy.attrs.jid);
      const read = await phone.decrypt(this.device, child(copy, "enc"));
      if (phone === reader) content = read;
    }
    const sealed = child(stanza, "enc"); // for a group, or for one phone that asked again
    if (sealed) content = await reader.decrypt(this.device, sealed, to);

    const type = wa.getContentType(content);
    const body = content[type];
    if (type === "reactionMessage")
      return this.note("react", { target: body.key.id, emoji: body.text });
    const kind = type.replace("Message", "");
    const file = body.mediaKey && { name: body.fileName, data: String(await retrieve(body, kind)) };
    const { expiration, stanzaId } = body.contextInfo ?? {};
    const text = body.text ?? body.caption ?? "";
    this.messages.push({
      id,
      chat: to,
      text,
      kind: body.ptt ? "voice" : kind,
      file,
      timer: expiration,
      reply_to: stanzaId,
    });
    this.emit("change");
  }

  /** To the device, now or when it next connects. */
  async deliver(given, author, chat, message, garbled) {
    const { id } = given;
    const attrs = { ...given, t: now(), type: "text", notify: "Ann", from: author.lid };
    let content;
    if (wa.isJidGroup(chat)) {
      Object.assign(attrs, { from: chat, participant: author.lid, participant_pn: author.jid });
      content = await author.encryptForGroup(this.device, chat, message);
    } else if (wa.isJidStatusBroadcast(chat)) {
      Object.assign(attrs, { from: chat, participant: author.lid });
      content = [await author.encrypt(this.device, message)];
    } else if (author === this.account) {
      const { jid, lid } = this.phoneOf(chat);
      Object.assign(attrs, { recipient: lid });
      if (lid === author.lid) attrs.peer_recipient_pn = jid;
      content = [
        await author.encrypt(this.device, { deviceSentMessage: { destinationJid: lid, message } }),
      ];
    } else {
      attrs.sender_pn = author.jid;
      content = [await author.encrypt(this.device, message)];
    }
    if (garbled) content[0].content.fill(0, 1);
    this.undelivered.set(id, node("message", attrs, content));
    if (this.online) this.client.send(this.undelivered.get(id));
  }
}
