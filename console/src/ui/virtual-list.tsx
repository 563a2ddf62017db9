import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

const SPARE_ROWS = 8;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface Props<Item> {
  label: string;
  items: Item[];
  rowHeight: number;
  keyOf(item: Item): string;
  /** A row's content. The arrow keys move between the last link or button of each. */
  children(item: Item): VNode;
  /** The index of the chosen row, which is brought into view. */
  current?: number;
  /** Hears which rows are in view. */
  onView?(first: number, last: number): void;
}

/** A list of any length, of which only the rows in view exist. */
export function VirtualList<Item>({ items, rowHeight, current = -1, onView, ...props }: Props<Item>): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const last = first + Math.ceil(screen.height / rowHeight);
  const from = Math.max(0, first - SPARE_ROWS);

  useLayoutEffect(() => {
    const { scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    const top = current * rowHeight;
    const hidden = top + rowHeight <= scrollTop || top >= scrollTop + clientHeight;
    if (current >= 0 && hidden) box.current?.scrollTo({ top: top - clientHeight / 3 });
  }, [current]);
  useEffect(() => onView?.(first, last), [first, last, items.length]);

  return (
    <div
      class="virtual"
      ref={box}
      onScroll={(event) => setFirst(Math.floor(event.currentTarget.scrollTop / rowHeight))}
    >
      <ul aria-label={props.label} style={{ height: `${items.length * rowHeight}px` }} onKeyDown={moveFocus}>
        {items.slice(from, last + SPARE_ROWS).map((item, offset) => (
          <li
            key={props.keyOf(item)}
            aria-posinset={from + offset + 1}
            aria-setsize={items.length}
            style={{ top: `${(from + offset) * rowHeight}px`, height: `${rowHeight}px` }}
          >
            {props.children(item)}
          </li>
        ))}
      </ul>
    </div>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const row = (event.target as Element).closest('li');
  const next = step > 0 ? row?.nextElementSibling : row?.previousElementSibling;
  [...(next?.querySelectorAll<HTMLElement>('a, button') ?? [])].at(-1)?.focus();
}
