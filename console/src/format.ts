import { language } from './text.js';

const NONE = '–';

/** Controls, and characters that take no room or turn text round. */
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Default_Ignorable_Code_Point}\p{Cf}\u2028\u2029]/gu;

const AGES = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** Making a formatter costs far more than using one, and a list uses hundreds a frame. */
function formatter<Format>(make: (locale: string) => Format): () => Format {
  const made: Record<string, Format> = {};
  return () => (made[language.value] ??= make(language.value));
}

const compact = formatter((locale) => new Intl.NumberFormat(locale, { notation: 'compact', maximumFractionDigits: 1 }));
const relative = formatter((locale) => new Intl.RelativeTimeFormat(locale, { numeric: 'auto', style: 'narrow' }));
const full = formatter((locale) => new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium' }));
const short = formatter(
  (locale) =>
    new Intl.DateTimeFormat(locale, {
      month: 'short',
      day: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    }),
);

/** 950, 12.4K or 1.2万. */
export function count(value: number): string {
  return compact().format(value);
}

/** US dollars, to a hundredth of a cent where they are few. */
export function money(dollars: number | null | undefined): string {
  if (dollars === undefined || dollars === null) return NONE;
  if (dollars > 0 && dollars < 0.0001) return '<$0.0001';
  return `$${dollars.toFixed(dollars === 0 || dollars >= 1 ? 2 : 4)}`;
}

/** A share from 0 to 1. */
export function percent(share: number | null | undefined): string {
  return typeof share === 'number' && Number.isFinite(share) ? `${Number((share * 100).toFixed(1))}%` : NONE;
}

/** A length of time, in the unit that suits it. */
export function duration(ms: number | null | undefined): string {
  if (ms === undefined || ms === null) return NONE;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 3_600_000 ? `${(ms / 60_000).toFixed(1)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

/** A length of time that is given in seconds. */
export function seconds(value: number | null): string {
  return duration(value === null ? null : value * 1000);
}

/** How long ago a moment was, or how far off it is. */
export function age(at: number): string {
  const ms = at - Date.now();
  const [unit, size] = AGES.find(([, size]) => Math.abs(ms) >= size) ?? ['second', Number.POSITIVE_INFINITY];
  return relative().format(Math.round(ms / size), unit);
}

/** A date and time. */
export function moment(at: number): string {
  return full().format(at);
}

/** A day and time, for an axis. */
export function shortMoment(at: number): string {
  return short().format(at);
}

/** Text as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
}

/** Spells out the characters that cannot be seen, so that what a person approves is what they read. */
export function revealed(text: string): string {
  return text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** A call's arguments on one short line. */
export function gist(args: unknown): string {
  const values = typeof args === 'object' && args !== null ? Object.values(args) : [args ?? ''];
  const parts = values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value)).slice(0, 120));
  return parts.slice(0, 5).join(' · ');
}
