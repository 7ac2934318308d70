// usage: check.mjs PLATFORM                  Holds its table against the platform's types.
//        check.mjs PLATFORM ADDRESS RECORDS  Sends the samples to a fake, and reads the records.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WORD } from "./table.mjs";

const [platform, address, recordsFile] = process.argv.slice(2);
const table = await import(`./${platform}.mjs`);
let sent = 0;

function checkNames() {
  const left = Object.values(table.left).flatMap((names) => names.trim().split(/\s+/));
  const decided = [table.read, table.told, table.silent].flatMap(Object.keys).concat(left);
  const undecided = table.names.filter((name) => !decided.includes(name));
  const unknown = decided.filter((name) => !table.names.includes(name));
  assert.deepEqual({ undecided, unknown }, { undecided: [], unknown: [] });
}

async function control(name, body) {
  const options = { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`${address}/_/${name}`, options);
  assert(response.ok, await response.clone().text());
  return response.json();
}

function records() {
  return readFileSync(recordsFile, "utf8").split("\n").slice(0, -1).map(JSON.parse);
}

const isComplaint = ({ kind, message }) => kind === "notice" && !message.startsWith("🎤");

/** What the agent would get from that position. */
function shown({ kind, message, quote, files = [] }, position) {
  const quoted = position === "quoted";
  const own = files.filter((file) => Boolean(file.quoted) === quoted);
  const text = kind === "notice" ? "" : quoted ? quote?.text : message;
  return [text, ...own.map(({ path }) => readFileSync(path))].join("\n");
}

/** Sends a sample with a word of its own, and returns that word. */
async function send(sample, position = "own") {
  const word = `word${++sent}x`;
  const message = JSON.parse(JSON.stringify(sample).replaceAll(WORD, word));
  await control("say", await table.place(message, position, control));
  return word;
}

/** Waits until all that was sent has come out, and returns the records that are new. */
let done = 0;
async function drain() {
  const word = await send(table.lastMessage);
  for (;;) {
    const fresh = records().slice(done);
    if (fresh.at(-1)?.message.includes(word)) return (done += fresh.length), fresh.slice(0, -1);
    await sleep(20);
  }
}

async function checkRead(position) {
  const expected = {};
  for (const [name, entry] of Object.entries(table.read)) {
    const [sample, text = WORD, positions = position] = [entry].flat();
    if (positions.includes(position))
      expected[name] = text.replaceAll(WORD, await send(sample, position));
  }
  const fresh = await drain();
  const got = fresh.map((record) => shown(record, position)).join("\n");
  const lost = Object.entries(expected).filter(([, text]) => !got.includes(text));
  assert.deepEqual(lost, [], `${position}: ${JSON.stringify(lost)} not in\n${got}`);
  assert.deepEqual(fresh.filter(isComplaint), []);
}

async function checkTold(position) {
  for (const [name, sample] of Object.entries(table.told)) {
    await send(sample, position);
    const notices = (await drain()).filter(isComplaint);
    assert.equal(notices.length, 1, `${name}, ${position}`);
  }
}

if (address) {
  for (const position of ["own", "quoted", "forwarded"]) {
    await checkRead(position);
    await checkTold(position);
  }
  for (const sample of Object.values(table.silent)) await send(sample);
  assert.deepEqual(await drain(), []);
} else {
  checkNames();
}
