// Files that survive a crash. All is synchronous, so that nothing overtakes a write.
import fs from "node:fs";
import os from "node:os";
import { BufferJSON } from "baileys";
import { die, log, reasonOf } from "./log.js";

const NO_ROOM = [os.constants.errno.ENOSPC, os.constants.errno.EDQUOT];
const parent = process.ppid;

/**
 * Baileys answers an error by acknowledging the message in hand, which loses it. So a write never
 * fails: the whole bridge stands still while the disk is full, and any other fault ends it.
 * @param {() => void} write
 */
function insist(write) {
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
export class Shelf {
  /** @param {string} directory */
  constructor(directory) {
    this.directory = directory;
    this.draft = `${directory}/.draft`;
    fs.mkdirSync(directory, { recursive: true });
    fs.rmSync(this.draft, { force: true });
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
   * A damaged file is an error: taken as missing, it would be overwritten.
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
    insist(() => {
      fs.writeFileSync(this.draft, JSON.stringify(value, BufferJSON.replacer), { flush: true });
      fs.renameSync(this.draft, this.path(key));
    });
  }

  sync() {
    insist(() => {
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
