// Each line on stdout is for claw's log, as LEVEL TEXT.

/**
 * @param {"ready" | "info" | "warn"} level
 * @param {string} text
 */
export function log(level, text) {
  process.stdout.write(`${level} ${text.replaceAll("\n", " ")}\n`);
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function die(error) {
  process.stderr.write(`${reasonOf(error)}\n`);
  process.exit(1);
}

// Node's own report could quote a key.
process.on("uncaughtException", die);

const ignore = () => {};

// libsignal prints whole sessions, keys and all.
Object.assign(console, { log: ignore, info: ignore, warn: ignore, error: ignore });

/** For Baileys. Its details hold keys and people's messages, so only the headline is kept. */
export const logger = {
  level: "error",
  child: () => logger,
  trace: ignore,
  debug: ignore,
  info: ignore,
  warn: ignore,
  /** @type {(details: unknown, headline?: string) => void} */
  error: (details, headline) => log("info", `Baileys: ${headline ?? "an error"}`),
};
