import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { refresh } from '../live.js';
import { place, setQuery } from '../location.js';
import { failureOf, Problem } from './states.js';

/** The fields of a form that are filled in. */
export type Values = Record<string, string | undefined>;

interface FormProps {
  submit(values: Values): Promise<unknown>;
  /** Whether to empty the fields after a success. After a failure they always keep what was typed. */
  clears?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A form that is sent once at a time, and shows its own failure. */
export function Form({ submit, clears, class: layout = 'stack', children }: FormProps): VNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();

  async function send(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget as HTMLFormElement;
    const filled = [...new FormData(form)].filter(([, value]) => String(value).trim() !== '');
    setBusy(true);
    setError(undefined);
    try {
      await submit(Object.fromEntries(filled) as Values);
      if (clears) form.reset();
    } catch (thrown) {
      setError(thrown);
    }
    setBusy(false);
    refresh();
  }

  return (
    <form class={layout} aria-busy={busy} onSubmit={send}>
      {children}
      {error !== undefined && <Problem failure={failureOf(error)} />}
    </form>
  );
}

/** A control with its name above it. */
export function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** A text box whose value is kept in the URL under `name`, on Enter or on leaving it. */
export function QueryInput({ name, label }: { name: string; label: string }): VNode {
  const value = place.value.query[name] ?? '';
  const [typed, setTyped] = useState({ over: value, text: value });
  const keep = (event: Event): void => setQuery({ [name]: (event.currentTarget as HTMLInputElement).value.trim() });
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed.over === value ? typed.text : value}
      onInput={(event) => {
        setTyped({ over: value, text: event.currentTarget.value });
        if (event.currentTarget.value === '') keep(event);
      }}
      onChange={keep}
    />
  );
}

/** A choice that is kept in the URL under `name`. The first option is the one with no value. */
export function QuerySelect(props: { name: string; label: string; options: [string, string][] }): VNode {
  return (
    <select
      aria-label={props.label}
      value={place.value.query[props.name] ?? ''}
      onChange={(event) => setQuery({ [props.name]: event.currentTarget.value })}
    >
      {props.options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
