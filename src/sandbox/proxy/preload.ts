// Loaded by every Node program in a sandbox that has hosts, because Node's `fetch` ignores the proxy variables.
const direct = globalThis.fetch;
let configured: Promise<void> | undefined;

globalThis.fetch = async (...request): Promise<Response> => {
  configured ??= import('undici').then((undici) => {
    undici.setGlobalDispatcher(new undici.EnvHttpProxyAgent());
  });
  await configured;
  return direct(...request);
};
