/** Characters that show as nothing. One joiner or variation selector may stay: emoji and some scripts need them. */
const INVISIBLE = /[\p{Join_C}\p{VS}]{3,}|[^\P{Default_Ignorable_Code_Point}\p{Join_C}\p{VS}]/gu;
const BEYOND_ASCII = /[\u0080-\uffff]/;

const MAY_HIDE = /<!--|<[a-z][^<>]*(?:hidden|style)|<template/i;
/** A fence of code shows its markup to the reader, so it is passed over whole. */
const MARKUP = /(?<![^\n])```.*?(?:\n```|$)|<!--.*?(?:-->|$)|<(\/?)([a-z][\w-]*)(?![\w-])([^<>]*)>/gis;
const HIDING =
  /\shidden(?![\w-])|display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity|font-size)\s*:\s*0(?![.\d])|(?:left|text-indent)\s*:\s*-\d{4}/i;

/** A text without the characters that a model reads and a person cannot see. */
export function withoutInvisible(text: string): string {
  return BEYOND_ASCII.test(text) ? text.replace(INVISIBLE, '') : text;
}

/** Whether `withoutHidden` could change a text. */
export function mayHide(text: string): boolean {
  return MAY_HIDE.test(text);
}

/** A text without its HTML comments and the elements that their own markup hides. The rest stays as it is. */
export function withoutHidden(text: string): string {
  let kept = '';
  let from = 0;
  for (const [start, end] of hiddenRanges(text)) {
    kept += text.slice(from, start);
    from = end;
  }
  return kept + text.slice(from);
}

/** In order, with none inside another. What is never closed is left: the text may not be HTML at all. */
function hiddenRanges(text: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  const open = new Map<string, (number | undefined)[]>();
  const add = (start: number, end: number): void => {
    let first = start;
    while ((ranges.at(-1)?.[1] ?? -1) > first) first = Math.min(first, ranges.pop()?.[0] ?? first);
    ranges.push([first, end]);
  };

  for (const { 0: whole, 1: closes, 2: name, 3: attributes = '', index } of text.matchAll(MARKUP)) {
    if (whole.startsWith('<!--') && whole.endsWith('-->')) add(index, index + whole.length);
    if (!name) continue;
    const tag = name.toLowerCase();
    const starts = open.getOrInsert(tag, []);
    if (!closes) starts.push(tag === 'template' || HIDING.test(attributes) ? index : undefined);
    const start = closes ? starts.pop() : undefined;
    if (start !== undefined) add(start, index + whole.length);
  }
  return ranges;
}
