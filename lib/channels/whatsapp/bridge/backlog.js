// WhatsApp sends what it kept for us in batches, each on request. Baileys asks only for the first.

const BATCH = "100";
const PAUSE = 100; // between a batch's first stanza and the next request, as in WhatsApp Web

/**
 * Asks for more until the server says that it has no more. A batch may be shorter than was asked
 * for, so its stanzas are not counted.
 * @param {import("baileys").WASocket} socket
 */
export function fetchBacklog(socket) {
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  const ask = () => {
    timer = undefined;
    const content = [{ tag: "offline_batch", attrs: { count: BATCH } }];
    socket.sendNode({ tag: "ib", attrs: {}, content }).catch(socket.end);
  };
  /** @param {Partial<import("baileys").BinaryNode>} stanza */
  const onFrame = (stanza) => {
    if (stanza.attrs?.offline) timer ??= setTimeout(ask, PAUSE);
  };
  socket.ws.on("frame", onFrame);
  socket.ws.on("CB:ib,,offline", () => {
    socket.ws.off("frame", onFrame);
    clearTimeout(timer);
  });
}
