// Files that survive a crash. Writes are synchronous, so that nothing else runs during one.
import fs from "node:fs";
import os from "node:os";
import { BufferJSON } from "baileys";
import { die, log, reasonOf } from "./log.js";

const NO_ROOM = [os.constants.errno.ENOSPC, os.constants.errno.EDQUOT];
const parent = process.ppid;

/**
 * On an error Baileys acknowledges the current message, which would lose it. So a write never
 * throws: the whole bridge blocks while the disk is full, and exits on any other error.
 * @param {() => void} write
 */
function writeOrWait(write) {
  for (let tries = 0; ; tries++) {
    try {
      return write();
    } catch (/** @type {any} */ error) {
      if (!NO_ROOM.includes(-error.errno) || process.ppid !== parent) die(error);
      if (!tries) log("warn", `waiting for room on the disk: ${reasonOf(error)}`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    }
  }
}

/** A directory of JSON values, each in a file named for its key. */
export class JsonStore {
  /** @param {string} directory */
  constructor(directory) {
    this.directory = directory;
    this.temporary = `${directory}/.draft`;
    fs.mkdirSync(directory, { recursive: true });
    fs.rmSync(this.temporary, { force: true });
  }

  /** @param {string} key */
  path(key) {
    return `${this.directory}/${encodeURIComponent(key)}.json`;
  }

  /** @returns {string[]} sorted */
  keys() {
    const names = fs.readdirSync(this.directory).filter((name) => name.endsWith(".json"));
    return names.map((name) => decodeURIComponent(name.slice(0, -".json".length))).sort();
  }

  /**
   * A damaged file is an error: if it counted as missing, it would be overwritten.
   * @param {string} key
   * @returns {any} or undefined
   */
  get(key) {
    const path = this.path(key);
    if (!fs.existsSync(path)) return undefined;
    try {
      return JSON.parse(fs.readFileSync(path, "utf8"), BufferJSON.reviver);
    } catch (cause) {
      throw new Error(`${fs.realpathSync(path)} is damaged or unreadable`, { cause });
    }
  }

  /**
   * A reader finds the old value or the new, never a mixture. Only `sync` commits it.
   * @param {string} key
   * @param {unknown} value null removes it
   */
  put(key, value) {
    if (value === null || value === undefined) return fs.rmSync(this.path(key), { force: true });
    writeOrWait(() => {
      fs.writeFileSync(this.temporary, JSON.stringify(value, BufferJSON.replacer), { flush: true });
      fs.renameSync(this.temporary, this.path(key));
    });
  }

  sync() {
    writeOrWait(() => {
      const fd = fs.openSync(this.directory, "r");
      try {
        fs.fsyncSync(fd);
      } finally {
        fs.closeSync(fd);
      }
    });
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  commit(key, value) {
    this.put(key, value);
    this.sync();
  }
}
