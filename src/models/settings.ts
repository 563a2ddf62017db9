import { ReachError } from '../base/error.js';
import { didYouMean } from '../base/nearest.js';
import type { ProviderConfig } from './config.js';
import { PRESET_ALIASES, PRESETS, type Preset } from './presets.js';

/** The `providers` key of the config. */
export type Providers = Readonly<Record<string, ProviderConfig>>;

/** All that is known of one model: its provider's preset, under the provider's entry, under the model's entry. */
export interface Settings extends Preset {
  /** `provider/name`. */
  id: string;
  provider: string;
  name: string;
}

/** A model that is reached over HTTP. */
export interface Endpoint extends Settings {
  /** The base URL, with no slash at the end of its path. */
  url: URL;
}

/** Gathers the settings of `provider/name`. The provider need not be known: a model object has none. */
export function settingsOf(id: string, providers: Providers): Settings {
  const [written = '', ...rest] = id.split('/');
  const name = rest.join('/');
  const provider = Object.hasOwn(providers, written) ? written : (PRESET_ALIASES.get(written) ?? written);
  const entry = providers[provider];
  const model = entry?.models?.[name];
  const preset = presetOf(entry?.preset ?? provider);
  if (entry?.preset !== undefined && !preset) throw unknownProvider(entry.preset, {});

  const given = [entry, model].flatMap((layer) => Object.entries<unknown>(layer ?? {}));
  return {
    ...preset,
    baseUrl: variable(preset?.urlVariable) ?? preset?.baseUrl,
    // Borrowing a preset's quirks for another address must not send that provider's key there.
    apiKey: entry?.preset && entry.baseUrl ? undefined : keyOf(preset),
    // An unset variable in the config leaves an empty value, which must not hide the preset's.
    ...Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== '')),
    options: { ...entry?.options, ...model?.options },
    timeouts: { ...entry?.timeouts, ...model?.timeouts },
    id,
    provider,
    name,
  };
}

/** Checks that a model's settings say where it is and how to sign in. */
export function endpointOf(settings: Settings, providers: Providers): Endpoint {
  const { provider, baseUrl, basePath = '', urlVariable } = settings;
  if (baseUrl === undefined && !urlVariable && !Object.hasOwn(providers, provider)) {
    throw unknownProvider(provider, providers);
  }
  const url = URL.parse(baseUrl ?? '');
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new ReachError({
      code: 'provider_url_invalid',
      message: `The provider "${provider}" needs an http(s) base URL with no user name or password in it.`,
      hint: `Set ${urlVariable ? `${urlVariable} or ` : ''}providers.${provider}.baseUrl. Credentials go in apiKey or headers.`,
    });
  }
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || basePath;
  return { ...settings, url, apiKey: checkedKey(settings, url) };
}

/** The model to use when none is configured. */
export function defaultModelId(providers: Providers): string {
  const configured = Object.keys(providers).filter((name) => providers[name]?.apiKey);
  const inEnvironment = [...PRESETS.keys()].filter((name) => keyOf(presetOf(name)));
  const found = [...configured, ...inEnvironment].find((name) => presetOf(name)?.defaultModel);
  return found ? `${found}/${presetOf(found)?.defaultModel}` : 'local';
}

function checkedKey({ provider, preset, keyVariables, keyOptional, apiKey, headers }: Settings, url: URL): string {
  const key = apiKey?.trim() ?? '';
  const hint = `Set ${keyVariables ? `${keyVariables[0]} in the environment, or ` : ''}providers.${provider}.apiKey.`;
  if (/[^\x20-\x7e]/.test(key)) {
    const message = `The key for "${provider}" holds a line break or a character that is not ASCII.`;
    throw new ReachError({ code: 'provider_key_invalid', message, hint: `Copy the key again. ${hint}` });
  }
  // A server of the user's own that stands in for a provider may well need no key.
  const isHosted = (presetOf(preset ?? provider)?.baseUrl ?? url.origin) === url.origin;
  if (!key && !headers && keyVariables && !keyOptional && isHosted) {
    throw new ReachError({ code: 'provider_key_missing', message: `There is no API key for "${provider}".`, hint });
  }
  return key;
}

function presetOf(name: string): Preset | undefined {
  return PRESETS.get(PRESET_ALIASES.get(name) ?? name);
}

function keyOf(preset: Preset | undefined): string | undefined {
  return preset?.keyVariables?.map(variable).find(Boolean);
}

function variable(name: string | undefined): string | undefined {
  return (name && process.env[name]?.trim()) || undefined;
}

function unknownProvider(name: string, providers: Providers): ReachError {
  const known = [...new Set([...Object.keys(providers), ...PRESETS.keys(), 'local'])];
  return new ReachError({
    code: 'provider_unknown',
    message: `There is no provider called "${name}".`,
    hint: `${didYouMean(name, known)} Use one of ${known.join(', ')}, or add providers.${name} with a baseUrl.`,
  });
}
