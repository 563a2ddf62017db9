import { join } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { failureOf } from '../../base/error.js';
import { head } from '../../base/text.js';
import { firstPart, RESULT_CHARS } from '../../gate/excerpt.js';
import { type Assessment, defineTool, type Tool, type ToolContext } from '../../gate/tool.js';
import { webFailure } from './fetch.js';
import { fileNameFor, type SavedPage, savePage, unsavePage } from './save-page.js';
import type { WebServices } from './services.js';

const input = z.object({
  url: z.string().min(1),
  save_as: z.string().optional().describe('File name, only if asked to save the page'),
  output_dir: z.string().optional().describe('Folder to save it in, named by its title'),
  max_length: z.int().min(1).optional().describe(`Characters to return, default ${RESULT_CHARS}`),
});

type Args = z.infer<typeof input>;

interface PageData {
  title: string;
  author?: string;
  date?: string;
  url: string;
  markdown: string;
  truncated: boolean;
  /** Where it was saved: in full, and as the file tools name it. */
  path?: string;
  file?: string;
}

/** Makes `webpage_to_markdown`. */
export function webpageTool(services: WebServices): Tool {
  return defineTool({
    name: 'webpage_to_markdown',
    description: 'Fetch an http(s) URL and give its main content, without menus or adverts. Not for APIs or logins.',
    input,
    seldom: ['output_dir', 'max_length'],
    effect: 'read',
    idempotent: true,
    // `max_length` is the only cut.
    maxChars: Number.POSITIVE_INFINITY,
    // Fetching and converting have deadlines of their own.
    timeoutMs: 60_000,
    ...(services.search && { fallback: { tool: 'web_search', args: ({ url }: Args) => ({ query: queryFor(url) }) } }),
    assess(args, caller): Assessment {
      const { url } = args;
      const target = targetOf(args);
      if (!target) return { url };
      try {
        const { area, name } = services.files.viewOf(caller).locate(target, 'write');
        if (area === 'workspace') return { url, effect: 'write' };
        return { url, effect: 'external', reason: `It saves the page to ${name}, in the project folder.` };
      } catch (error) {
        return { url, refusal: failureOf(error, { code: 'bad_path', hint: 'Use another path.' }) };
      }
    },
    run: (args, context) => convert(services, args, context).catch(webFailure),
    async undo({ state }, context) {
      if (state) await unsavePage(services.files.viewOf(context), state as SavedPage);
    },
    toText: (data) => asDocument(data, data.markdown),
  });
}

async function convert({ networkFor, files }: WebServices, args: Args, context: ToolContext): Promise<PageData> {
  const { readPage } = await import('./read-page.js');
  const { title, author, date, url, text } = await readPage(networkFor(context), args.url, context.signal);
  const about = { title, author, date, url };
  const target = targetOf(args);
  const path = target && (args.save_as ? target : join(target, fileNameFor(title || queryFor(url))));
  const saved = path && (await savePage(files.viewOf(context), path, `${asDocument(about, text)}\n`, context));
  const length = args.max_length ?? RESULT_CHARS;
  const truncated = text.length > length;
  const markdown = truncated ? firstPart(text, context.keep(text), length) : text;
  return { ...about, markdown, truncated, ...(saved && { path: saved.path, file: saved.name }) };
}

/** The file or folder to save to, if any. */
function targetOf({ save_as, output_dir }: Args): string | undefined {
  return save_as ? join(output_dir ?? '', save_as) : output_dir;
}

function asDocument(
  { title, author, date, url, file }: Omit<PageData, 'markdown' | 'truncated'>,
  text: string,
): string {
  const source = [url, author, date].filter(Boolean).join(' · ');
  return [title && `# ${title}`, source, file && `Saved whole as ${file}`, text].filter(Boolean).join('\n\n');
}

/** The words of a URL's host and path. Its password and query, which may hold secrets, are left out. */
function queryFor(text: string): string {
  const { hostname = '', pathname = '' } = URL.parse(text) ?? {};
  const words =
    percentDecode(pathname)
      .replace(/\.\w{2,5}$/, '')
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return head([hostname, ...words].join(' '), 200);
}
