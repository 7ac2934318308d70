// Formats real Markdown files, from the installed packages, for one channel. Into each goes a line
// of verbatim.txt, in which ⏎ is a newline. Prints each file that lost or gained a character.
import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { blocksOf, readers, textOf } from "./readers.mjs";

const FILES = 300;
const LONGEST = 12_000; // characters of one file, which is a long answer
// marked departs from CommonMark after code that ends in a backslash, and at ***:**.
const MISREAD = /\\`|\*\*\*:/;
const [channel] = process.argv.slice(2);
const read = (path) => new TextDecoder().decode(readFileSync(new URL(path, import.meta.url)));

let dice = Number(process.env.SEED ?? 1);
const roll = (sides) => (dice = (dice * 48271) % 2147483647) % sides;
const take = (list) => list.splice(roll(list.length), 1)[0];

const verbatim = read("verbatim.txt").trim().split("\n");
const settings = [(text) => `So ${text} holds.`, (text) => `- **So** ${text}`, (text) => `> ${text}`];

/** A run of the file's blocks, and a verbatim text between two of them. */
function compose(file, text) {
  const blocks = blocksOf(file).map((block) => block.raw);
  let length = 0;
  const start = file.length > LONGEST ? roll(blocks.length) : 0;
  const run = blocks.slice(start).filter((block) => (length += block.length) < LONGEST);
  const before = run.splice(0, roll(run.length + 1)).join("");
  const set = text.includes("\n") ? text : settings[roll(settings.length)](text);
  return [`${before}\n\nFirst.\n\n`, set, `\n\nThen.\n\n${run.join("")}`];
}

const squeeze = (text) => text.replace(/[\s\u200b]/g, "");

// What claw may add: bullets and their numbers, rules, and the brackets and quotes around a link.
const bare = (text) => squeeze(text.replace(/^[ >]*\d+[.)](?=\s)|[-•◦☑☐»—()"]/gm, ""));

/** Unless `text` holds every character of `wanted` in order, says where that goes wrong. */
function firstMissing(wanted, text) {
  let [at, doubt, run] = [0, 0, 0];
  for (let i = 0; i < wanted.length; i++) {
    const found = text.indexOf(wanted[i], at);
    if (found < 0) return wanted.slice(Math.max(doubt - 40, 0), doubt + 40);
    run = found === at ? run + 1 : 0;
    if (run > 12) doubt = i;
    at = found + 1;
  }
}

function faultOf([before, set, after], text) {
  const markdown = before + set + after;
  const output = execFileSync("claw-format", ["-c", channel], { input: markdown, encoding: "utf8" });
  const parts = output.trim().split("\n").map(JSON.parse);
  const shown = parts.map(readers[channel]).join("\n");
  if (!squeeze(shown).includes(squeeze(text))) return `changed ${JSON.stringify(set)}`;

  const heads = [];
  const wanted = textOf(blocksOf(before), heads) + text + textOf(blocksOf(after), heads);
  for (const piece of [wanted, ...heads]) {
    const lost = firstMissing(squeeze(piece), squeeze(shown));
    if (lost) return `lost something in ${lost}`;
  }
  const gained = !heads.length && firstMissing(bare(shown), bare(markdown));
  return gained && `gained something in ${gained}`;
}

const paths = globSync("../tools/node_modules/**/*.md", { cwd: import.meta.dirname })
  .filter((path) => !MISREAD.test(read(path)))
  .sort();
for (let n = 0; n < FILES; n++) {
  const path = take(paths);
  const text = verbatim[n % verbatim.length].replaceAll("⏎", "\n");
  const fault = faultOf(compose(read(path), text), text);
  if (fault) console.log(`${path}: ${fault}`);
}
console.log(`${FILES} files`);
