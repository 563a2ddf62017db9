import type { Failure } from '../base/error.js';
import type { Payloads } from '../journal/events.js';

/** A recorded result as a model reads it. It depends on the event alone, so a thread reads the same every time. */
export function resultText(result: Payloads['tool.finished']): string {
  const { name, error, data, untrusted, insteadOf } = result;
  const mark = (text: string): string => (untrusted ? markExternal(text, name) : text);
  if (error) return errorText(error, mark(error.message));

  const text = result.text ?? (typeof data === 'string' ? data : JSON.stringify(data));
  if (!insteadOf) return mark(text);
  return `${insteadOf.name} failed (${insteadOf.error.code}), so ${name} was tried instead:\n${mark(text)}`;
}

/** Sets off text that an outsider may have written. It cannot close the marker, or open one of its own. */
export function markExternal(text: string, source: string): string {
  return `<external source=${JSON.stringify(source)}>\n${text.replace(/<(?=\s*\/?\s*external)/gi, '&lt;')}\n</external>`;
}

function errorText({ code, hint }: Failure, message: string): string {
  return `Error (${code}): ${message}\n${hint}`.trimEnd();
}
