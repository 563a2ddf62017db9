import type { VNode } from 'preact';

const PATHS = {
  chat: 'M4 5h16v11H10l-4 4v-4H4z',
  shield: 'M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4',
  list: 'M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1',
  chart: 'M5 20v-8M12 20V4M19 20V9',
  tool: 'M13 3L5 14h6l-1 7 9-12h-7z',
  book: 'M5 19V5a2 2 0 0 1 2-2h12v14H7a2 2 0 0 0 0 4h12',
  clock: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2',
  flask: 'M9 3h6M10 3v6L4 20h16L14 9V3M7 15h10',
  agent: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c1-4 4-6 8-6s7 2 8 6',
  model: 'M12 3l2 7 7 2-7 2-2 7-2-7-7-2 7-2z',
  node: 'M12 3l9 9-9 9-9-9z',
  warning: 'M12 4l10 16H2zM12 10v4M12 17v.01',
  check: 'M5 12l5 5 9-10',
  close: 'M6 6l12 12M18 6L6 18',
  plus: 'M12 5v14M5 12h14',
  next: 'M9 6l6 6-6 6',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M7 7h10v10H7z',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  theme: 'M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z',
  leave: 'M10 4H4v16h6M15 8l4 4-4 4M9 12h10',
  menu: 'M4 7h16M4 12h16M4 17h16',
};

/** The name of an icon. */
export type IconName = keyof typeof PATHS;

/** A picture beside a word, which is what a screen reader says. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
