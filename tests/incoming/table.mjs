// What a platform's table is made of. A table decides each name in the platform's types:
//
//   read    {name: sample}. The agent must get the sample's WORD, as text or as a file's bytes,
//           from the message itself, from a quote of it, and from a forward of it. A sample may be
//           [sample, text], if the text around WORD matters, or [sample, text, positions].
//   told    {name: sample}. Its sender must be told that it was not read.
//   silent  {name: sample}. It must get no response.
//   left    {reason: "name name ..."}. It is not content, or another test covers it.
import { readFileSync } from "node:fs";

export const WORD = "<word>";

export function typesOf(path) {
  return readFileSync(new URL(path, import.meta.url), "utf8").replace(/\/\*\*.*?\*\//gs, "");
}

/** The members of each interface or enum whose name matches. */
export function members(types, names) {
  const blocks = types.matchAll(
    new RegExp(`^( *)[\\w ]*(?:interface|enum) (?:${names}) [^\\n]*\\n(.*?)^\\1}`, "gms"),
  );
  return [...blocks].flatMap(([, , body]) => all(body, /^ *(\w+)(?:\??:| =)/gm));
}

export const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
export const prefixed = (prefix, names) => names.map((name) => `${prefix}.${name}`);

/** The same sample for each of several names. */
export const each = (names, sample) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, sample(name)]));
