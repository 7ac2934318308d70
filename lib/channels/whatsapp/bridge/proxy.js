// The owner's proxy, chosen by the variables that libcurl reads for claw's other channels.

/** @param {string} name */
const variable = (name) => process.env[name] || process.env[name.toUpperCase()] || "";

/** @param {string} host */
function isExempt(host) {
  const names = variable("no_proxy").split(/[\s,]+/);
  return names.some((name) => name === "*" || `.${host}`.endsWith(name.replace(/^\.?/, ".")));
}

/**
 * If `host` is to be reached through a proxy, sends every fetch that way too.
 * @param {string} host
 * @returns {Promise<import("node:https").Agent | undefined>} for the WebSocket and for uploads
 */
export async function useProxy(host) {
  const given = variable("https_proxy") || variable("all_proxy");
  if (!given || isExempt(host)) return undefined;
  const url = given.includes("://") ? given : `http://${given}`;
  if (!/^https?:/i.test(url))
    throw new Error(`WhatsApp needs an HTTP proxy: set https_proxy, or add ${host} to no_proxy`);

  // Loaded only here, as they take time and memory.
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  const undici = await import("undici");
  const dispatcher = new undici.ProxyAgent(url);
  /** @type {typeof undici.fetch} */
  const fetch = (resource, options) => undici.fetch(resource, { ...options, dispatcher });
  Object.assign(globalThis, { fetch });
  return new HttpsProxyAgent(url);
}
