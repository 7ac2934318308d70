// Serves claw-wa-bridge(7) on ./bridge.sock. It only relays: claw-wa-recv decides who may write.
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { log, reasonOf } from "./log.js";
import * as inbox from "./inbox.js";
import { describe, isChatMessage } from "./incoming.js";
import * as link from "./link.js";
import { download } from "./media.js";
import { findSent, rememberIncoming, react, sendFile, sendText, showTyping } from "./outgoing.js";
import { Refusal } from "./refusal.js";

const SOCKET = "bridge.sock"; // relative, as a socket's path is limited to about 100 bytes
const BATCH = 100;
const BATCH_LENGTH = 4 << 20; // characters: far above any real message, and within what claw reads
const LONGEST_WAIT = 3600;

const changes = new EventEmitter().setMaxListeners(0);

/**
 * @param {() => unknown} ready
 * @param {number} seconds
 * @param {AbortSignal} disconnect
 */
async function until(ready, seconds, disconnect) {
  let late = !(seconds > 0);
  const expire = () => changes.emit("change", (late = true));
  const timer = setTimeout(expire, Math.min(seconds, LONGEST_WAIT) * 1000 || 0);
  try {
    while (!late && !ready()) await once(changes, "change", { signal: disconnect });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * A message that is too large or malformed is passed on empty, so that its sender is told.
 * @param {import("baileys").WAMessage} message
 */
async function describeSafely(message) {
  const warn = (/** @type {unknown} */ error) => log("warn", reasonOf(error));
  const described = await describe(message).catch(warn);
  if (described && JSON.stringify(described).length <= BATCH_LENGTH) return described;
  return (await describe({ ...message, message: undefined }).catch(warn)) ?? {};
}

async function listMessages() {
  const listed = [];
  let room = BATCH_LENGTH;
  for (const { cursor, message } of inbox.waiting.slice(0, BATCH)) {
    const described = await describeSafely(message);
    const { length } = JSON.stringify(described);
    if (listed.length && length > room) break;
    room -= length;
    listed.push({ cursor, ...described });
  }
  return listed;
}

/** @type {Record<string, ((request: any, disconnect: AbortSignal) => unknown) | undefined>} */
const routes = {
  async "GET /updates"({ after, revision, wait }, disconnect) {
    const wanted = after !== undefined;
    if (wanted) inbox.confirm(after);
    const ready = () => revision !== link.status.revision || (wanted && inbox.waiting.length);
    await until(ready, Number(wait), disconnect);
    return { messages: wanted ? await listMessages() : [], status: link.status };
  },
  async "POST /auth/qr"({ phone }, disconnect) {
    await link.startLinking(phone);
    const ready = () => link.status.state !== "linking" || link.status[phone ? "code" : "qr"];
    await until(ready, 25, disconnect);
    return link.status;
  },
  "GET /messages": listMessages,
  "POST /messages/send": sendText,
  "POST /messages/file": sendFile,
  "POST /messages/typing": showTyping,
  "POST /messages/react": react,
  "POST /media": ({ ref }) => download(String(ref)),
};

/** @param {http.IncomingMessage} request */
async function parseBody(request) {
  const bytes = await buffer(request);
  const type = request.headers["content-type"] ?? "";
  try {
    if (!type.startsWith("multipart/")) return bytes.length ? JSON.parse(String(bytes)) : {};
    const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
    return Object.fromEntries(form);
  } catch {
    throw new Refusal(400, "the body is neither JSON nor a form");
  }
}

/** @type {http.RequestListener} */
async function serve(request, response) {
  const disconnect = new AbortController();
  response.on("close", () => disconnect.abort());
  let result;
  try {
    const url = new URL(request.url ?? "", "http://bridge");
    const route = routes[`${request.method} ${url.pathname}`];
    if (!route) throw new Refusal(404, "there is no such endpoint");
    const given = { ...Object.fromEntries(url.searchParams), ...(await parseBody(request)) };
    result = await route(given, disconnect.signal);
  } catch (error) {
    response.statusCode = error instanceof Refusal ? error.status : 500;
    result = { error: reasonOf(error) };
  }
  if (!Buffer.isBuffer(result)) response.setHeader("Content-Type", "application/json");
  response.end(Buffer.isBuffer(result) ? result : JSON.stringify(result));
}

link.events.on("status", () => changes.emit("change"));
// A message is emitted twice in a row (see link.events), and is stored once.
let lastKept = "";
link.events.on("message", (message) => {
  const key = JSON.stringify(message.key);
  if (isChatMessage(message) && key !== lastKept) {
    inbox.keep(message);
    lastKept = key;
  }
  rememberIncoming(message).finally(() => changes.emit("change"));
});

// Baileys leaves rejected promises unhandled when a connection drops.
process.on("unhandledRejection", (error) => log("info", reasonOf(error)));
// Our parent holds the other end of stdin. A handler runs between writes, never in the middle.
process.stdin.on("end", () => process.exit()).resume();
process.on("SIGTERM", () => process.exit());

fs.rmSync(SOCKET, { force: true });
// No timeouts: their timers would wake us, and the only clients are claw's.
const quiet = { keepAliveTimeout: 0, requestTimeout: 0, connectionsCheckingInterval: 2 ** 31 - 1 };
http.createServer(quiet, serve).listen(SOCKET, () => {
  link.start(findSent);
  log("ready", `on ${SOCKET}`);
});
