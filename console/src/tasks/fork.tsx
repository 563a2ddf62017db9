import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { go, href } from '../location.js';
import { api, me } from '../session.js';
import { t } from '../text.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Form, type Values } from '../ui/form.js';

/** Lets an admin start a task from this one's steps, up to `at`. */
export function Fork({ id, at }: { id: string; at?: string }): VNode | null {
  const [open, setOpen] = useState(false);
  if (!me().admin) return null;

  async function fork(body: Values): Promise<void> {
    const task = await api().post('/v1/tasks/{id}/fork', { params: { id }, body });
    go(href('tasks', task.id));
  }

  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {at ? t('Fork from here') : t('Fork')}
      </button>
      {open && (
        <Dialog title={t('Fork')} onClose={() => setOpen(false)}>
          <p class="muted">{t('A new task keeps the steps before this one and takes the rest afresh, for real.')}</p>
          <Form submit={fork}>
            <Field label={t('First step to take afresh')}>
              <input name="at" defaultValue={at} placeholder="turn/1" />
            </Field>
            <Field label={t('Model')}>
              <input name="model" placeholder={t('Unchanged')} />
            </Field>
            <Field label={t('Instructions')}>
              <textarea name="instructions" rows={4} placeholder={t('Unchanged')} />
            </Field>
            <button type="submit" class="primary">
              {t('Start the fork')}
            </button>
          </Form>
        </Dialog>
      )}
    </>
  );
}
