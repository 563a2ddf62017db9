import type { Command } from 'commander';
import type { Ingested } from '../../index.js';
import { EXIT, failureText } from '../exit.js';
import { counted, table, timeText } from '../format.js';
import { positiveInteger } from '../options.js';
import { safeLine, safeText } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

/** `reach knowledge` */
export function define(knowledge: Command): void {
  knowledge
    .command('add <sources...>')
    .description('Index files, folders and URLs (Markdown, text, HTML, PDF, DOCX), skipping what has not changed')
    .option('--collection <name>', 'the collection, which is made if need be', 'default')
    .option('--domain <domain>', 'the data domain that an agent and its user must hold to read the collection')
    .action(withRuntime(add));
  knowledge
    .command('search <query...>')
    .description('Find the passages that best answer a query')
    .option('--collection <name>', 'only in this collection')
    .option('--limit <count>', 'how many to show (default: 5)', positiveInteger)
    .action(withRuntime(search));
  knowledge.command('list').description('List the collections and their documents').action(withRuntime(list));
  knowledge
    .command('remove [source]')
    .description('Remove a document, what came from a folder, or with no source the whole collection')
    .requiredOption('--collection <name>', 'the collection')
    .action(withRuntime(remove));
}

async function add(session: RuntimeSession<{ collection: string; domain?: string }>, sources: string[]): Promise<void> {
  const { reach, screen, signal, options } = session;
  const onProgress = ({ item, done, total }: { item: Ingested; done: number; total: number }): void => {
    const line = `[${done}/${total}] ${item.status} ${safeLine(item.source)}`;
    if (item.status === 'failed') screen.note(`${line}\n${failureText(item.error)}`);
    else if (item.status === 'unchanged') screen.status(line);
    else screen.aside(`${line} (${counted(item.passages, 'passage')})`);
  };
  const request = { collection: options.collection, domain: options.domain, sources };
  const items = await reach.knowledge.add(request, { onProgress, signal });
  session.print({ items, next: null }, tally(items));
  if (items.some(({ status }) => status === 'failed')) process.exitCode = EXIT.failed;
}

async function search(
  session: RuntimeSession<{ collection?: string; limit?: number }>,
  words: string[],
): Promise<void> {
  const { collection, limit } = session.options;
  const collections = collection === undefined ? undefined : [collection];
  const items = await session.reach.knowledge.search({ query: words.join(' '), collections, limit });
  const text = items.map((passage) => `${safeLine(passage.source)}\n${safeText(passage.text)}`).join('\n\n');
  session.print({ items, next: null }, text || 'No passage matches.');
}

async function list(session: RuntimeSession): Promise<void> {
  const items = await session.reach.knowledge.list();
  const rows = items.flatMap(({ documents, ...collection }) => {
    const shown = documents.length > 0 ? documents : [undefined];
    return shown.map((document) => ({ ...collection, document }));
  });
  const text = table(
    rows,
    {
      COLLECTION: ({ name }) => name,
      DOMAIN: ({ domain }) => domain ?? undefined,
      PASSAGES: ({ document }) => document?.passages,
      INDEXED: ({ document }) => document && timeText(document.at),
      SOURCE: ({ document }) => document?.source,
    },
    'There are no collections.',
  );
  session.print({ items, next: null }, text);
}

async function remove(session: RuntimeSession<{ collection: string }>, source: string | undefined): Promise<void> {
  const items = await session.reach.knowledge.remove({ collection: session.options.collection, source });
  session.print({ items, next: null }, tally(items));
  if (source !== undefined && items.length === 0) process.exitCode = EXIT.failed;
}

function tally(items: Ingested[]): string {
  const statuses = [...new Set(items.map(({ status }) => status))];
  const counts = statuses.map((status) => `${items.filter((item) => item.status === status).length} ${status}`);
  return items.length > 0
    ? `${counted(items.length, 'document')}: ${counts.join(', ')}.`
    : 'No document was found there.';
}
