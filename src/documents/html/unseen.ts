import { type Element, textOf, words } from './tree.js';

const NOT_TEXT = words(`script style title meta link template svg canvas iframe object embed video audio map select
  textarea datalist noframes rp rt`);
const LINE_NUMBERS = /^(linenos?|ln|lnt|line-number|line-numbers-rows|pre-numbering)$/;
const PERMALINK_SIGN = /^\s*[#¶§🔗\u200b\p{Co}]\s*$/u;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden|(?:left|text-indent)\s*:\s*-\d{4}/i;
const HIDING_CLASS = /(?:^|\s)(?:hidden|hide|d-none|is-hidden|sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/;
const SHOWN_WHEN_WIDE = /(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)/;

/** Whether an element never gives text to a reader: a script, a player, a control, the numbers beside code. */
export function isNotText({ tag, attributes, parent }: Element): boolean {
  // A checkbox in a list is a task.
  if (tag === 'input') return attributes.type !== 'checkbox' || parent?.tag !== 'li';
  return (
    NOT_TEXT.has(tag) ||
    LINE_NUMBERS.test(attributes.class ?? '') ||
    (tag === 'td' && /gutter/.test(attributes.class ?? ''))
  );
}

/** Whether an element is the `¶` or the icon by which a heading links to itself. */
export function isPermalink(element: Element): boolean {
  const { tag, attributes, breaksLine } = element;
  return tag === 'a' && !breaksLine && !!attributes.href?.includes('#') && PERMALINK_SIGN.test(textOf(element));
}

/** Whether the markup hides an element. Style sheets are not read. */
export function isHidden({ attributes }: Element): boolean {
  const { hidden, style, class: classes } = attributes;
  // A reader gets to a closed tab by a click.
  if (attributes.role === 'tabpanel') return false;
  if (attributes['aria-hidden'] === 'true' && !/accordion|collaps|panel|slide/.test(classes ?? '')) return true;
  if (hidden !== undefined && hidden !== 'until-found') return true;
  if (style && HIDING_STYLE.test(style)) return true;
  return !!classes && HIDING_CLASS.test(classes) && !SHOWN_WHEN_WIDE.test(classes);
}
