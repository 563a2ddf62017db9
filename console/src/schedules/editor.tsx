import type { Schedule } from 'agent-reach';
import type { VNode } from 'preact';
import { useAgentNames } from '../capabilities.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Dialog } from '../ui/dialog.js';
import { Field, Form, type Values } from '../ui/form.js';

/** Changes a schedule, or makes one if it has no id. */
export function ScheduleEditor({ schedule, onClose }: { schedule: Partial<Schedule>; onClose(): void }): VNode {
  const { id, cron = '0 9 * * 1-5', timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = schedule;
  const others = useAgentNames().filter((name) => name !== schedule.agent);

  async function save({ input = '', cron = '', timezone, agent }: Values): Promise<void> {
    const body = { input, cron, timezone, agent };
    if (id) await api().patch('/v1/schedules/{id}', { params: { id }, body });
    else await api().post('/v1/schedules', { body });
    onClose();
  }

  return (
    <Dialog title={id ? t('Edit') : t('New schedule')} onClose={onClose}>
      <Form submit={save}>
        <Field label={t('Input')}>
          <textarea name="input" rows={3} defaultValue={schedule.input} required />
        </Field>
        <Field label={t('Agent')}>
          <select name="agent">
            {[schedule.agent, ...others].map((name) => name && <option key={name}>{name}</option>)}
          </select>
        </Field>
        <Field label={t('Cron: minute, hour, day, month, weekday')}>
          <input name="cron" class="mono" defaultValue={cron} required />
        </Field>
        <Field label={t('Time zone')}>
          <input name="timezone" defaultValue={timezone} />
        </Field>
        <button type="submit" class="primary">
          {t('Save')}
        </button>
      </Form>
    </Dialog>
  );
}
