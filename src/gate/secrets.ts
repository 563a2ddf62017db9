import { guardCuts } from '../base/cut.js';
import type { Failure } from '../base/error.js';
import { isJsonObject } from '../base/json.js';
import { destinationOf, matchesHost, parseHostPattern } from '../sandbox/network/hosts.js';
import type { Call } from './call.js';
import type { SecretsConfig } from './config.js';
import { leavesOf, mapStrings } from './leaves.js';
import { type Form, formsOf } from './secret-forms.js';
import type { Tool } from './tool.js';

const NONE = Object.freeze({});
/** A key shorter than this is a stand-in for a server that needs none, and may be an ordinary word. */
const SHORTEST_KEY = 16;
/** What a number that holds a secret is stored as, with the stand-in put back. This is a stored format. */
const WITHHELD_NUMBER = /^\[number:([\d.e+-]+)\]$/;

/** The values that tools need and that no model, journal or error may hold. */
export class Secrets {
  readonly #config: SecretsConfig;
  /** Whether any secret may be named in a call's arguments. */
  readonly #fills: boolean;
  /** Longest first. */
  readonly #forms: Form[];

  /** `keys` are the runtime's own, such as its providers'. They are redacted too, and given to no tool. */
  constructor(config: SecretsConfig, keys: readonly (string | undefined)[]) {
    const named = Object.entries(config).flatMap(([name, { value }]) => formsOf(value, `secret:${name}`));
    const own = keys.flatMap((key) => (key && key.length >= SHORTEST_KEY ? formsOf(key, 'secret') : []));
    this.#config = config;
    this.#fills = Object.values(config).some(({ into }) => into.length > 0);
    this.#forms = [...named, ...own].sort((a, b) => b.text.length - a.text.length);
    const texts = this.#forms.map(({ text }) => text);
    guardCuts(this, texts);
  }

  /** A text with a mask in place of each secret. */
  redact(text: string): string {
    let redacted = text;
    for (const form of this.#forms) redacted = redacted.replaceAll(form.text, form.mask);
    return redacted;
  }

  /** The same for every key, string and number in a value. */
  redactJson<T>(value: T): T {
    return this.#forms.length === 0 || value === undefined ? value : JSON.parse(this.stringify(value));
  }

  /** A value as JSON text with no secret in it. */
  stringify(value: unknown): string {
    const json = JSON.stringify(value) ?? 'null';
    if (this.redact(json) === json) return json;
    // A mask in the text itself could land in a number or an escape, and it would no longer be JSON.
    const redact = (text: string): string => this.redact(text);
    const redactNumber = (number: number): number | string =>
      redact(String(number)) === String(number) ? number : redact(String(number));
    return JSON.stringify(mapStrings(JSON.parse(json), redact, redact, redactNumber));
  }

  /** Parts of a request as they are stored: with a stand-in for each secret in them, and a list of those. */
  withhold<T extends object>(parts: T): T & { withheld?: string[] } {
    if (this.#forms.length === 0) return parts;
    const withheld = new Set<string>();
    const hide = (text: string): string => {
      let hidden = text;
      for (const form of this.#forms) {
        if (!hidden.includes(form.text)) continue;
        withheld.add(form.standIn());
        hidden = hidden.replaceAll(form.text, form.standIn());
      }
      return hidden;
    };
    const stored = mapStrings(parts, hide, hide, (number) => {
      const hidden = hide(String(number));
      return hidden === String(number) ? number : `[number:${hidden}]`;
    });
    return withheld.size === 0 ? parts : { ...stored, withheld: [...withheld] };
  }

  /** Puts back what was withheld. Only the listed stand-ins count, so nobody gets a secret by writing its stand-in. */
  restore<T>(value: T, withheld: readonly string[]): T {
    const show = (text: string): string => {
      let shown = text;
      for (const standIn of withheld.filter((each) => text.includes(each))) {
        const form = this.#forms.find(
          (each) => standIn.startsWith(each.mask.slice(0, -1)) && each.standIn() === standIn,
        );
        shown = shown.replaceAll(standIn, () => form?.text ?? standIn);
      }
      return shown;
    };
    const showValue = (text: string): string | number => {
      const shown = show(text);
      const digits = shown === text ? undefined : WITHHELD_NUMBER.exec(shown)?.[1];
      return digits ? Number(digits) : shown;
    };
    return mapStrings(value, showValue, show);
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
