import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { type Assessment, defineTool, type Tool } from '../../gate/tool.js';
import { type DatabaseConfig, isPostgres } from './config.js';
import { type Statement, type Table, timedOut } from './statement.js';

const QUERY = 'Read from a database with one SQL statement. It cannot change anything.';
const EXECUTE = 'Change a database with one SQL statement. It cannot be undone. To read, use sql_query.';

const value = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** `sql_query` if there is any database, and `sql_execute` if one is writable. */
export function sqlTools(databases: Record<string, DatabaseConfig>, absolute: (path: string) => string): Tool[] {
  const all = new Map<string, DatabaseConfig>();
  for (const [name, { url, ...rest }] of Object.entries(databases)) {
    all.set(name, { ...rest, url: isPostgres(url) ? url : absolute(url) });
  }
  const writable = new Map([...all].filter(([, { writable }]) => writable));
  return [...(all.size > 0 ? [sqlTool(all, true)] : []), ...(writable.size > 0 ? [sqlTool(writable, false)] : [])];
}

function sqlTool(databases: Map<string, DatabaseConfig>, readOnly: boolean): Tool {
  const names = [...databases.keys()] as [string, ...string[]];
  const choice = z.enum(names);
  const configOf = (name: string): DatabaseConfig => databases.get(name) as DatabaseConfig;
  return defineTool({
    name: readOnly ? 'sql_query' : 'sql_execute',
    description: [readOnly ? QUERY : EXECUTE, ...[...databases].map(describe)].join('\n'),
    input: z.object({
      database: names.length === 1 ? choice.default(names[0]) : choice,
      sql: z.string().trim().min(1).max(1_000_000),
      params: z.array(value).default([]).describe('Values for the placeholders; never write them into the SQL'),
    }),
    effect: readOnly ? 'read' : 'external',
    // A statement can select its own literals.
    echoes: true,
    timeoutMs: (Math.max(...names.map((name) => configOf(name).seconds)) + 5) * 1000,
    assess: ({ database, sql }): Assessment => ({
      domain: configOf(database).domain,
      destination: database,
      reason: `It runs on the database "${database}": ${excerpt(sql, 200)}`,
    }),
    run: ({ database, sql, params }, { signal }) =>
      run({ database: configOf(database), sql, params, readOnly }, signal),
    toText: tableText,
  });
}

function describe([name, { url, description }]: [string, DatabaseConfig]): string {
  const dialect = isPostgres(url) ? 'PostgreSQL, placeholders $1 $2' : 'SQLite, placeholder ?';
  return `- ${name} (${dialect}) ${description ?? ''}`.trimEnd();
}

async function run(statement: Statement, signal: AbortSignal): Promise<Table> {
  const { database } = statement;
  const runOn = isPostgres(database.url)
    ? (await import('./postgres.js')).runOnPostgres
    : (await import('./sqlite.js')).runOnSqlite;
  const deadline = AbortSignal.timeout(Math.ceil(database.seconds * 1000));
  try {
    return await runOn(statement, AbortSignal.any([signal, deadline]));
  } catch (error) {
    const isSettled = error instanceof ReachError && error.code !== 'sql_unreachable';
    throw deadline.aborted && !isSettled ? new ReachError(timedOut(database)) : error;
  }
}

function tableText({ columns, rows, truncated, changed }: Table): string {
  const lines = columns.length > 0 ? [columns, ...rows].map((row) => JSON.stringify(row)) : [];
  if (changed !== undefined) lines.unshift(`Rows changed: ${changed}.`);
  else if (rows.length === 0) lines.push('No rows.');
  if (truncated) lines.unshift(`Only the first ${rows.length} rows are given. Aggregate, filter or page in SQL.`);
  return lines.join('\n');
}
