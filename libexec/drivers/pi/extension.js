// What claw's driver adds to Pi: requests for permission, context apart from the message, and
// memory that outlasts a compaction.
const READERS = new Set(["read", "grep", "find", "ls"]);

export default (pi) => {
  pi.on("tool_call", async (event, context) => {
    if (READERS.has(event.toolName)) return undefined;
    // Without the signal, an abort would wait for the answer.
    const answer = await context.ui.input(
      `claw-permission ${event.toolName}`,
      JSON.stringify(event.input),
      { signal: context.signal },
    );
    return answer === "Allow" ? undefined : { block: true, reason: answer };
  });

  pi.registerCommand("claw-context", {
    description: "Add claw's own words to the conversation",
    handler: async (content) =>
      pi.sendMessage({ customType: "claw", content, display: false }, { triggerTurn: false }),
  });

  let memory = "";
  pi.registerCommand("claw-memory", {
    description: "Set the words that no compaction may remove",
    handler: async (content) => {
      memory = content;
    },
  });

  // This runs before each call of the model, and changes nothing in the saved session.
  pi.on("context", ({ messages }) => {
    const holdsMemory = ({ customType, content }) => customType === "claw" && content.includes(memory);
    if (!memory || messages.some(holdsMemory)) return undefined;
    const restored = { role: "custom", customType: "claw", content: memory, timestamp: 0 };
    return { messages: [restored, ...messages] };
  });
};
