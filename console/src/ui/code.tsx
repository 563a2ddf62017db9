import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { asText, count } from '../format.js';
import { t } from '../text.js';
import { Icon } from './icon.js';

/** Laying out megabytes of text would freeze the page, so the rest is shown on request. */
const FIRST_CHARS = 20_000;

/** Any value as plain text, with a name above it. */
export function Code({ value, label }: { value: unknown; label?: string }): VNode {
  const [whole, setWhole] = useState(false);
  const [copied, setCopied] = useState<string>();
  const text = asText(value);
  const hidden = whole ? 0 : text.length - FIRST_CHARS;
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div class="code">
      {label && <div class="label">{label}</div>}
      <div class="code-box">
        <pre tabIndex={0}>{hidden > 0 ? text.slice(0, FIRST_CHARS) : text}</pre>
        {isSecureContext && (
          <button type="button" class="quiet copy" aria-label={t('Copy')} onClick={copy}>
            <Icon name={copied === text ? 'check' : 'copy'} />
          </button>
        )}
      </div>
      {hidden > 0 && (
        <button type="button" onClick={() => setWhole(true)}>
          {t('Show {count} more characters', { count: count(hidden) })}
        </button>
      )}
    </div>
  );
}
