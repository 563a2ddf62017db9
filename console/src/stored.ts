import { type Signal, signal } from '@preact/signals';

/** A signal that this browser keeps, and shares between its tabs. */
export function stored<Value extends string>(name: string, fallback: Value): Signal<Value> {
  const key = `agent-reach:${location.pathname}:${name}`;
  const read = (): Value => (localStorage.getItem(key) as Value | null) ?? fallback;
  const value = signal(read());
  value.subscribe((current) => {
    if (current === fallback) localStorage.removeItem(key);
    else localStorage.setItem(key, current);
  });
  addEventListener('storage', () => {
    value.value = read();
  });
  return value;
}
