// Over the Agent Client Protocol, opencode drops a request for permission from a session that the
// client did not open, so a subagent would wait for ever. This files it under the client's session.
export default async () => {
  const parents = new Map();
  return {
    event: async ({ event: { type, properties } }) => {
      if (type.startsWith("session.") && properties.info?.parentID)
        parents.set(properties.info.id, properties.info.parentID);
      while (type === "permission.asked" && parents.has(properties.sessionID))
        properties.sessionID = parents.get(properties.sessionID);
    },

    // The login program sets this for opencode's own start, and not for the agent's commands.
    "shell.env": async (_, { env }) => {
      env.npm_config_fetch_retries = "";
    },
  };
};
