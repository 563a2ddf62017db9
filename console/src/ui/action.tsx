import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { refresh } from '../live.js';
import { t } from '../text.js';
import { Dialog } from './dialog.js';
import { Icon } from './icon.js';
import { failureOf, Problem } from './states.js';

const lastError = signal<unknown>(undefined);

interface ActionProps {
  run(): Promise<unknown>;
  /** What to ask before doing something that cannot be taken back. */
  confirm?: { title: string; detail: ComponentChildren };
  class?: string;
  children: ComponentChildren;
}

/** A button that does something on the server, once at a time. */
export function Action({ run, confirm, children, class: kind }: ActionProps): VNode {
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState(false);

  async function act({ detail: clicks }: MouseEvent): Promise<void> {
    // The second half of a double click may land on a button that has only just moved under the pointer.
    if (busy || clicks > 1) return;
    setAsking(false);
    setBusy(true);
    lastError.value = undefined;
    await run().catch((error) => {
      lastError.value = error;
    });
    setBusy(false);
    refresh();
  }

  return (
    <>
      <button type="button" class={kind} aria-busy={busy} onClick={confirm ? () => setAsking(true) : act}>
        {children}
      </button>
      {asking && confirm && (
        <Dialog title={confirm.title} onClose={() => setAsking(false)}>
          <div class="stack">{confirm.detail}</div>
          <div class="row end">
            <button type="button" class="danger" onClick={act}>
              {t('Confirm')}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** Why the last action failed, until it is dismissed. */
export function ActionFailure(): VNode | null {
  if (lastError.value === undefined) return null;
  return (
    <div class="toast">
      <Problem failure={failureOf(lastError.value)}>
        <button type="button" class="quiet" aria-label={t('Close')} onClick={() => (lastError.value = undefined)}>
          <Icon name="close" />
        </button>
      </Problem>
    </div>
  );
}
