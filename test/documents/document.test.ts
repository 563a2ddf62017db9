import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { documentToText } from '#internal/documents/document.js';
import { ENCODED, pdf } from './samples.js';

const textOf = async (bytes, source = {}) => (await documentToText(Buffer.from(bytes), source)).text;
const page = { name: 'page.html' };

test.each(ENCODED)('$charset is read from the header or from the page', async ({ charset, text, bytes }) => {
  expect(await textOf(bytes, { contentType: `text/html; charset="${charset}"` })).toBe(text);
  const start = `<script>${' '.repeat(3000)}</script><meta http-equiv=content-type content="text/html; charset=${charset}">`;
  expect(await textOf(Buffer.concat([Buffer.from(start), bytes]), page)).toBe(text);
});

test('plain text comes as it is, with or without a byte order mark', async () => {
  const text = '<meta charset="gbk"> 中文 *a*';
  for (const bytes of [text, `\ufeff${text}`, Buffer.from(`\ufeff${text}`, 'utf16le')]) {
    expect(await textOf(bytes, { name: 'a.md' })).toBe(text);
  }
});

test('a PDF gives its text, Chinese included', async () => {
  expect(await textOf(pdf('Tides', '潮汐表'))).toBe('Tides\n潮汐表');
});

test('a Word file gives Markdown', async () => {
  expect(await textOf(readFileSync(new URL('fixtures/note.docx', import.meta.url)))).toBe('# 会议\n\n**Monday**');
});

test.each([
  ['undecodable_text', ENCODED[0].bytes, page],
  ['undecodable_text', ENCODED[0].bytes, { name: 'a.txt' }],
  ['binary_content', '\x89PNG\0\0', {}],
  ['document_without_text', pdf(''), {}],
  ['document_unreadable', '%PDF-1.4 cut off', {}],
  ['document_too_large', '<br>'.repeat(1_000_001), page],
  ['document_too_deep', '<div>'.repeat(100_000), page],
])('%s is an error, not a text', (code, bytes, source) =>
  expect(textOf(bytes, source)).rejects.toMatchObject({ code }),
);

test.each(['<div>', '<span>', '<blockquote>', '<math><mrow>'])('%s may nest up to the limit', async (open) => {
  const html = open.repeat(1990 / (open.split('<').length - 1));
  expect(await textOf(`${html}deep`, page)).toContain('deep');
});

test('a huge page holds up no other, and can be abandoned', async () => {
  const controller = new AbortController();
  const huge = documentToText(Buffer.from('<p><b>a</b></p>'.repeat(490_000)), page, controller.signal);
  const outcome = huge.catch((reason) => reason);
  expect(await textOf('<p>small</p>', page)).toBe('small');
  controller.abort('enough');
  expect(await outcome).toBe('enough');
});

test('a small PDF that unpacks to gigabytes is stopped at the limit of memory', { timeout: 120_000 }, async () => {
  const spaces = readFileSync(new URL('fixtures/unpacks-to-1.5-gb.pdf', import.meta.url));
  await expect(documentToText(spaces, {})).rejects.toMatchObject({ code: 'document_too_large' });
});
