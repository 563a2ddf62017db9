import { ApiError } from 'agent-reach/client';
import type { ComponentChildren, VNode } from 'preact';
import type { Resource } from '../resource.js';
import { isRefused } from '../session.js';
import { t } from '../text.js';
import { Icon, type IconName } from './icon.js';

interface Failure {
  message: string;
  hint?: string;
  code?: string;
}

/** What to tell the reader of an error. */
export function failureOf(error: unknown): Failure {
  if (error instanceof ApiError) return error;
  // This is how `fetch` fails.
  if (error instanceof TypeError) {
    return { message: t('The server cannot be reached.'), hint: t('Check that it is running.') };
  }
  return { message: error instanceof Error ? error.message : String(error) };
}

/** Something that the reader should not miss. */
export function Notice({ tone, children }: { tone: 'good' | 'warn' | 'bad'; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`}>
      <Icon name={tone === 'good' ? 'check' : 'warning'} />
      <div class="grow">{children}</div>
    </div>
  );
}

/** A failure with its cause and its fix. */
export function Problem({ failure, children }: { failure: Failure; children?: ComponentChildren }): VNode {
  return (
    <div class="notice bad" role="alert">
      <Icon name="warning" />
      <div class="grow">
        <strong>{failure.message}</strong>
        <p>
          {failure.hint} {failure.code && <code>{failure.code}</code>}
        </p>
      </div>
      {children}
    </div>
  );
}

/** Says that there is nothing here, and how something gets here. */
export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <strong>{props.title}</strong>
      <p>{props.children}</p>
    </div>
  );
}

/** Shows a resource once it has loaded. Its last data stays up through an outage. */
export function Loaded<Data>(props: { from: Resource<Data>; children: (data: Data) => ComponentChildren }): VNode {
  const { data, error, reload } = props.from;
  if (data !== undefined && !isRefused(error)) return <>{props.children(data)}</>;
  if (error === undefined) return <p class="loading">{t('Loading…')}</p>;
  return (
    <Problem failure={failureOf(error)}>
      <button type="button" onClick={reload}>
        {t('Try again')}
      </button>
    </Problem>
  );
}
