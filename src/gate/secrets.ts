import type { Failure } from '../base/error.js';
import { isJsonObject } from '../base/json.js';
import { destinationOf, matchesHost, parseHostPattern } from '../sandbox/network/hosts.js';
import type { Call } from './call.js';
import type { SecretsConfig } from './config.js';
import { leavesOf, mapStrings } from './leaves.js';
import type { Tool } from './tool.js';

const NONE = Object.freeze({});
/** A key shorter than this is a stand-in for a server that needs none, and may be an ordinary word. */
const SHORTEST_KEY = 16;

/** The values that tools need and that no model, journal or error may hold. */
export class Secrets {
  readonly #config: SecretsConfig;
  /** Whether any secret may be named in a call's arguments. */
  readonly #fills: boolean;
  /** Each way in which a value may be written, longest first, with what takes its place. */
  readonly #forms: [form: string, mask: string][];

  /** `keys` are the runtime's own, such as its providers'. They are redacted too, and given to no tool. */
  constructor(config: SecretsConfig, keys: readonly (string | undefined)[]) {
    const named = Object.entries(config).map(([name, { value }]) => [value, `[secret:${name}]`] as const);
    const own = keys.flatMap((key) => (key && key.length >= SHORTEST_KEY ? [[key, '[secret]'] as const] : []));
    this.#config = config;
    this.#fills = Object.values(config).some(({ into }) => into.length > 0);
    this.#forms = [...named, ...own]
      .flatMap(([value, mask]) => formsOf(value).map((form): [string, string] => [form, mask]))
      .sort(([a], [b]) => b.length - a.length);
  }

  redact(text: string): string {
    let redacted = text;
    for (const [form, mask] of this.#forms) redacted = redacted.replaceAll(form, mask);
    return redacted;
  }

  redactJson<T>(value: T): T {
    return this.#forms.length === 0 || value === undefined ? value : JSON.parse(this.redact(JSON.stringify(value)));
  }

  /** The values of the secrets that a tool declares. */
  declaredBy({ secrets }: Tool): Readonly<Record<string, string>> {
    return secrets ? Object.fromEntries(secrets.map((name) => [name, this.#config[name]?.value ?? ''])) : NONE;
  }

  /** Why a call cannot have the secrets that its tool declares or its arguments name. */
  refusal(call: Call): Failure | undefined {
    const missing = call.tool.secrets?.find((name) => !Object.hasOwn(this.#config, name));
    if (missing) {
      const message = `${call.tool.name} needs the secret ${missing}, which is not set.`;
      return { code: 'secret_missing', message, hint: `The operator adds ${missing} under \`secrets\`.` };
    }
    const { url } = call.assessment;
    if (url === undefined) return undefined;
    const stray = this.#named(call).find(({ name }) => !isAmong(this.#config[name]?.hosts ?? [], url));
    if (!stray) return undefined;
    const hint = `Send it only to the hosts under \`secrets.${stray.name}.hosts\`.`;
    return { code: 'secret_denied', message: `The secret ${stray.name} may not go to this host.`, hint };
  }

  /** A call with the value of each secret in place of its name, in the fields that it may go into. */
  fill(call: Call): Call {
    if (!this.#fills) return call;
    let input: Record<string, unknown> = call.input;
    for (const { name, field, value } of this.#named(call)) {
      const filled = mapStrings(input[field], (text) => withValue(text, name, value));
      input = { ...input, [field]: filled };
    }
    return input === call.input ? call : { ...call, input: input as never };
  }

  #named({ tool, args }: Call): { name: string; field: string; value: string }[] {
    if (!isJsonObject(args)) return [];
    return Object.entries(this.#config).flatMap(([name, { value, into }]) =>
      Object.keys(args)
        .filter((field) => into.includes(`${tool.name}.${field}`))
        .filter((field) => leavesOf(args[field]).some((text) => withValue(text, name, '') !== text))
        .map((field) => ({ name, field, value })),
    );
  }
}

/** `{{secret:NAME}}` stands for a value as it is, and `{{secret:NAME|url}}` for it in a query or form. */
function withValue(text: string, name: string, value: string): string {
  return text
    .replaceAll(`{{secret:${name}}}`, () => value)
    .replaceAll(`{{secret:${name}|url}}`, () => encodeURIComponent(value));
}

function isAmong(hosts: string[], url: string): boolean {
  const patterns = hosts.flatMap((host) => parseHostPattern(host) ?? []);
  return URL.canParse(url) && matchesHost(patterns, destinationOf(new URL(url)));
}

/** A value as it is, in JSON, in a URL, in hex, and in base64 at each of the three places where it can begin. */
function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const inBase64 = [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return whole.length < 6 ? [] : [whole.toString('base64'), whole.toString('base64url')];
  });
  const escaped = JSON.stringify(value).slice(1, -1);
  const twice = JSON.stringify(escaped).slice(1, -1);
  return [...new Set([value, escaped, twice, encodeURIComponent(value), bytes.toString('hex'), ...inBase64])];
}
