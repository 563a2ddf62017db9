/** Runs in the sandbox: calls a module's function and prints what it returns. The module's own logs go to stderr. */
export const MODULE_RUNNER = `
import { Console } from 'node:console';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

const [file, name] = process.argv.slice(1);
const { args, secrets, stub } = await json(process.stdin);
const { env } = process;
const end = (stream, text, code) => stream.write(text, () => process.exit(code));
globalThis.console = new Console(process.stderr);
if (stub) globalThis.fetch = async () => new Response(stub.text || null, { status: stub.status });

try {
  const run = (await import(pathToFileURL(file)))[name];
  if (typeof run !== 'function') throw new Error(file + ' has no function as its export "' + name + '".');
  const values = Object.fromEntries(secrets.map((secret) => [secret, env[secret]]));
  const result = await run(args, { secrets: values, workspace: env.WORKSPACE, env });
  end(process.stdout, JSON.stringify(result) ?? 'null', 0);
} catch (error) {
  end(process.stderr, String(error) + (error?.cause ? ': ' + error.cause : ''), 1);
}`;
