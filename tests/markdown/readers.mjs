// What a person sees of Markdown, and of each platform's message. None of it shares code with claw.
import { createRequire } from "node:module";

const require = createRequire(new URL("../tools/", import.meta.url));
const { Marked } = require("marked");
const discord = require("discord-markdown-parser");

// In a chat, HTML and link definitions are text like any other.
const off = () => undefined;
const marked = new Marked({ tokenizer: { html: off, tag: off, def: off, url: off } });

export const blocksOf = (markdown) => marked.lexer(markdown);

/** The characters that must be shown, in order. A table's head may move, so it goes to `heads`. */
export function textOf(tokens, heads) {
  const inner = (token) => textOf(token.tokens, heads);
  const each = (token) => {
    if (token.type === "table") {
      heads.push(...token.header.map(inner));
      return token.rows.flat().map(inner).join("");
    }
    if (token.type === "list") return token.items.map(inner).join("");
    if (token.raw.startsWith("<") && token.href) return token.text;
    if (token.href) {
      const label = inner(token);
      return label + (label === token.href ? "" : token.href) + (token.title ?? "");
    }
    return token.tokens ? inner(token) : (token.text ?? "");
  };
  return tokens.map(each).join("");
}

function discordText(node) {
  if (Array.isArray(node)) return node.map(discordText).join("");
  if (node.type === "link") return `${discordText(node.content)} (${node.target})`;
  if (node.type === "twemoji") return node.name;
  if (node.type === "everyone" || node.type === "here") return `@${node.type}`;
  if (node.type === "br" || node.type === "newline") return "\n";
  return typeof node.content === "string" ? node.content : discordText(node.content ?? []);
}

// WhatsApp publishes no grammar. These are the rules of its help pages.
const WHATSAPP_MARKS = new RegExp(
  [
    "```(?<block>[^]+?)```",
    "`` (?<doubled>[^\\n]+?) ``",
    "`(?<code>[^`\\n]+)`",
    "(?<url>https?://\\S*[^\\s*_~])",
    "(?<![\\p{L}\\d])(?<mark>[*_~])(?<styled>(?!\\s)(?:`[^`\\n]+`|[^\\n])+?(?<!\\s))\\k<mark>(?![\\p{L}\\d])",
    "^> ",
  ].join("|"),
  "gmu",
);

function whatsappText(text) {
  return text.replace(WHATSAPP_MARKS, (...match) => {
    const { block, doubled, code, url, styled } = match.at(-1);
    return block ?? doubled ?? code ?? url ?? whatsappText(styled ?? "");
  });
}

// A link whose label has several styles is several pieces, and its address counts once.
function slackText({ text, url }, index, pieces) {
  if (text === undefined) return url;
  return url && !(pieces[index + 1]?.text && pieces[index + 1].url === url) ? `${text} (${url})` : text;
}

/** By channel. Each takes a part, as claw-format prints it. */
export const readers = {
  telegram: (part) => part.plain ?? part.text,
  discord: (part) => discordText(discord.parse(part.text, "extended")),
  whatsapp: (part) => whatsappText(part.text),
  slack: (part) => part.entities.map(({ elements }) => elements.map(slackText).join("")).join("\n"),
};
