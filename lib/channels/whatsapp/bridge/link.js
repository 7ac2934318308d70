// The connection to WhatsApp: linking, reconnecting, and its status.
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import makeSocket, {
  buildAckStanza,
  DisconnectReason,
  fetchLatestWaWebVersion,
  jidNormalizedUser,
} from "baileys";
import { fetchBacklog } from "./backlog.js";
import { auth, forgetKeys, saveCreds } from "./keys.js";
import { logger, reasonOf } from "./log.js";
import { useProxy } from "./proxy.js";
import { noteStanza, watchedRepository } from "./signal.js";

/**
 * @typedef {object} Status
 * @property {"unlinked" | "linking" | "connecting" | "connected" | "logged_out" | "stopped"} state
 * @property {string} [detail]
 * @property {string} [qr]
 * @property {string} [code]
 * @property {string[]} [account]
 */

const SERVER = process.env.CLAW_WHATSAPP_SERVER;
const VERSION = process.env.CLAW_WHATSAPP_VERSION?.trim();

if (VERSION && !/^\d+\.\d+\.\d+$/.test(VERSION))
  throw new Error("CLAW_WHATSAPP_VERSION must be three numbers, such as 2.3000.1043857760");

const agent = await useProxy(SERVER ? new URL(SERVER).hostname : "web.whatsapp.com");

/** Emits "status", and "message" with each that arrives: once before its receipt, and once after. */
export const events = new EventEmitter();

/** @type {Status & {revision: string}} */
export let status = { state: "unlinked", revision: "unlinked" };

/** @type {import("baileys").WASocket | undefined} */
export let socket;

/** @type {import("baileys").SocketConfig["getMessage"]} */
let findSent;
/** @type {string | undefined} the number to ask a pairing code for */
let phone;
let failures = 0;

/** @returns {string[]} the linked account's phone JID and LID */
export function account() {
  const { me } = auth.creds;
  if (!auth.creds.account || !me) return [];
  return [me.id, me.lid].filter(Boolean).map(jidNormalizedUser);
}

/** @param {Status} next */
function report(next) {
  const linked = next.state === "logged_out" ? [] : account();
  status = { ...next, account: linked, revision: randomBytes(8).toString("hex") };
  events.emit("status");
}

/**
 * The secret in a QR code goes stale when the server asks for a new one, which Baileys ignores.
 * @param {string} qr
 */
function showQr(qr) {
  const fields = qr.split(",");
  fields[3] = auth.creds.advSecretKey;
  report({ state: "linking", qr: fields.join(","), code: status.code });
}

function renewQrSecret() {
  if (auth.creds.account || auth.creds.registered || !status.qr) return;
  auth.creds.advSecretKey = randomBytes(32).toString("base64");
  saveCreds();
  showQr(status.qr);
}

/**
 * Baileys fails to acknowledge a notification until it knows its own address.
 * @param {import("baileys").WASocket} from
 * @param {import("baileys").BinaryNode} notification
 */
function acknowledgeEarly(from, notification) {
  if (!auth.creds.me) from.sendNode(buildAckStanza(notification)).catch(from.end);
}

/** @param {import("baileys").WASocket} from */
async function askForCode(from) {
  const number = phone;
  phone = undefined;
  if (!number) return;
  const code = await from.requestPairingCode(number);
  report({ ...status, code });
}

/** @param {any} error */
function closed(error) {
  const code = error?.output?.statusCode;
  const detail = `${reasonOf(error)} (${code})`;
  socket = undefined;
  if (!auth.creds.account) {
    report({ state: "unlinked", detail });
  } else if (code === DisconnectReason.loggedOut) {
    report({ state: "logged_out", detail });
  } else if (code === DisconnectReason.forbidden || code === DisconnectReason.connectionReplaced) {
    report({ state: "stopped", detail });
  } else {
    const expected = code === DisconnectReason.restartRequired && !failures;
    report({ state: "connecting", detail: expected ? undefined : detail });
    setTimeout(connect, expected ? 0 : Math.min(250 * 2 ** failures, 60_000));
    failures++;
  }
}

/**
 * Baileys holds events back for up to 30 s, long after it has acknowledged the messages in them.
 * signal.js misses a message with nothing to decrypt, so messages are also taken here, unbuffered.
 * @param {import("baileys").WASocket} from
 */
function intercept(from) {
  const emit = from.ev.emit;
  from.ev.emit = (event, /** @type {any} */ data) => {
    if (event === "messages.upsert")
      for (const message of data.messages) events.emit("message", message);
    if (event !== "creds.update") return emit(event, data);
    // If `me` is new or absent, Baileys shows the account as online, and the phone stops ringing.
    auth.creds.me = data.me ?? auth.creds.me;
    return emit(event, { ...data, me: auth.creds.me });
  };
}

/** The WhatsApp Web version to claim. The server refuses an outdated one. */
async function findVersion() {
  if (VERSION) return /** @type {import("baileys").WAVersion} */ (VERSION.split(".").map(Number));
  if (SERVER) return undefined;
  return (await fetchLatestWaWebVersion({ signal: AbortSignal.timeout(10_000) })).version;
}

async function connect() {
  const version = await findVersion();
  const made = makeSocket({
    ...(version && { version }),
    ...(SERVER && { waWebSocketUrl: SERVER, fireInitQueries: false }),
    agent,
    fetchAgent: agent,
    auth,
    logger,
    getMessage: findSent,
    makeSignalRepository: watchedRepository((message) => events.emit("message", message)),
    emitOwnEvents: false,
    markOnlineOnConnect: false,
    syncFullHistory: false,
  });
  socket = made;
  intercept(made);
  fetchBacklog(made);
  // Baileys may reorder live messages but keeps offline ones in order, so mark them all offline.
  made.ws.prependListener("CB:message", (stanza) => (stanza.attrs.offline = "1"));
  made.ws.prependListener("CB:message", noteStanza);
  made.ws.on("CB:notification", (stanza) => acknowledgeEarly(made, stanza));
  made.ws.on("CB:notification,type:companion_reg_refresh", renewQrSecret);
  made.ev.on("creds.update", saveCreds);
  made.ev.on("connection.update", ({ qr, connection, lastDisconnect }) => {
    if (socket !== made) return;
    if (qr) {
      showQr(qr);
      askForCode(made).catch(made.end);
    } else if (connection === "open") {
      failures = 0;
      report({ state: "connected" });
    } else if (connection === "close") {
      closed(lastDisconnect?.error);
    }
  });
}

/**
 * Begins to link, unless there is a link. Only this ever makes a QR code.
 * @param {string} [number] digits, for a pairing code
 */
export async function startLinking(number) {
  if (auth.creds.account && status.state !== "logged_out") return;
  if (status.state === "linking" && !socket) return; // it is about to connect
  const old = socket;
  socket = undefined;
  report({ state: "linking" });
  await old?.end(undefined);
  forgetKeys();
  phone = number;
  failures = 0;
  await connect();
}

/** @param {typeof findSent} find a message that we sent, for a device that could not read it */
export function start(find) {
  findSent = find;
  if (!auth.creds.account) return;
  report({ state: "connecting" });
  connect();
}
