import { existsSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { needsProgram } from '../support/needs.js';
import { startPostgres } from '../support/postgres.js';
import { openProject } from './tools.js';

const TABLE = `CREATE TABLE orders (id BIGINT PRIMARY KEY, buyer TEXT, day DATE);
  INSERT INTO orders VALUES (1, '张三', '2026-01-02'), (2, NULL, NULL), (9007199254740993, 'O''Neil', NULL)`;
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n)';

async function open(url, settings) {
  const project = await openProject({}, { sql: { shop: { url, writable: true, ...settings } } });
  return { ...project, query: (sql, params) => project.use('sql_query', { sql, params }) };
}

/** What holds on both databases. `mark` is the first placeholder. */
function testDatabase(setUp, mark) {
  test('values come back exactly, and parameters stay values', async () => {
    const { query } = await setUp();
    expect((await query("SELECT * FROM orders WHERE ';' <> '' ORDER BY id; -- all; of them")).data).toEqual({
      columns: ['id', 'buyer', 'day'],
      rows: [
        [1, '张三', '2026-01-02'],
        [2, null, null],
        ['9007199254740993', "O'Neil", null],
      ],
      truncated: false,
    });
    const count = async (buyer) =>
      (await query(`SELECT count(*) FROM orders WHERE buyer = ${mark}`, [buyer])).data.rows;
    expect([await count("O'Neil"), await count("' OR ''='")]).toEqual([[[1]], [[0]]]);
  });

  test('a query cannot change anything', async () => {
    const { query } = await setUp();
    for (const sql of [
      'DELETE FROM orders',
      'WITH x AS (SELECT 1) DELETE FROM orders RETURNING id',
      'DROP TABLE orders',
    ]) {
      expect((await query(sql)).error?.code, sql).toBe('sql_read_only');
    }
    expect((await query('COMMIT; DELETE FROM orders')).error.message).toMatch(/several statements|multiple commands/);
    expect((await query('SELECT count(*) FROM orders')).data.rows).toEqual([[3]]);
  });

  test('an endless result stops at the row cap, and a mistake says how to see the tables', async () => {
    const { query } = await setUp({ maxRows: 2 });
    expect((await query(`${ENDLESS} SELECT i FROM n`)).data).toMatchObject({ rows: [[1], [1]], truncated: true });
    expect((await query('SELECT id FROM orders LIMIT 2')).data.truncated).toBe(false);
    expect((await query('SELECT * FROM absent')).error).toMatchObject({
      code: 'sql_error',
      hint: expect.stringMatching(/SELECT/),
    });
  });

  test('an endless statement is stopped', async () => {
    const { query } = await setUp({ seconds: 0.3 });
    expect((await query(`${ENDLESS} SELECT count(*) FROM n`)).error.code).toBe('sql_timeout');
  });

  test('a change asks, and is made in full whatever the row cap', async () => {
    const { query, perform } = await setUp({ maxRows: 1 });
    const { asked, told } = await perform([
      'sql_execute',
      { sql: `UPDATE orders SET buyer = ${mark} RETURNING id`, params: [7] },
    ]);
    expect(asked).toHaveLength(1);
    expect(told[0]).toContain('Rows changed: 3.');
    expect((await query("SELECT count(*) FROM orders WHERE buyer = '7'")).data.rows).toEqual([[3]]);
  });
}

test('the tools are offered only for databases that allow them', async () => {
  const offered = async (sql) => {
    const tools = await (await openProject({}, { sql })).reach.tools.list();
    return tools.map(({ name }) => name).filter((name) => name.startsWith('sql_'));
  };
  expect(await offered({})).toEqual([]);
  expect(await offered({ shop: { url: 'shop.db' } })).toEqual(['sql_query']);
  await expect(offered({ shop: { url: 'mysql://db/shop' } })).rejects.toThrow(/postgres:/);
});

describe('SQLite', () => {
  async function setUp(settings) {
    const project = await open('shop.db', settings);
    const database = new DatabaseSync(project.at('shop.db'));
    database.exec(TABLE);
    database.close();
    return project;
  }

  testDatabase(setUp, '?');

  test('comments may follow a statement, with any line ending', async () => {
    const { query } = await setUp();
    expect(await query('SELECT 1; -- one\r\n-- done\r\n')).toMatchObject({ data: { rows: [[1]] } });
    expect(await query('SELECT 1; -- one\r\nSELECT 2')).toMatchObject({ error: { code: 'sql_error' } });
  });

  test('no statement opens another file, and a missing one is not made', async () => {
    const { query, at } = await setUp();
    for (const sql of ['VACUUM INTO ?', 'ATTACH ? AS other', `VACUUM INTO '${at('copy.db')}'`]) {
      expect((await query(sql, sql.includes('?') ? [at('copy.db')] : [])).error?.message, sql).toMatch(/authoriz/);
    }
    expect(existsSync(at('copy.db'))).toBe(false);
    expect((await (await open('typo.db')).query('SELECT 1')).error.code).toBe('sql_unreachable');
  });
});

describe('PostgreSQL', () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;

  beforeEach(async (context) => {
    if (!server) {
      server = await startPostgres(needsProgram(context, 'postgres'));
      await server.query('CREATE ROLE agent LOGIN');
    }
    await server.query(`DROP TABLE IF EXISTS orders; ${TABLE}; ALTER TABLE orders OWNER TO agent`);
  });
  afterAll(() => server?.stop());

  testDatabase((settings) => open(server.urlOf('agent'), settings), '$1');

  test('a query cannot lift its own restriction', async () => {
    const { query } = await open(server.urlOf('agent'));
    await query('SET TRANSACTION READ WRITE');
    for (const body of ['SET TRANSACTION READ WRITE', 'COMMIT', 'NULL']) {
      expect((await query(`DO $$ BEGIN ${body}; DELETE FROM orders; END $$`)).status).toBe('fatal');
    }
    expect((await query('SELECT count(*) FROM orders')).data.rows).toEqual([[3]]);
  });

  test('a superuser, a giant row and a server that is not there each get a clear error', async () => {
    const codeOf = async (url, sql = 'SELECT 1') => (await (await open(url)).query(sql)).error.code;
    expect(await codeOf(server.urlOf('postgres'))).toBe('sql_privileged_role');
    expect(await codeOf(server.urlOf('agent'), "SELECT repeat('x', 40000000)")).toBe('sql_too_large');
    expect(await codeOf(server.urlOf('agent').replace(':5432', ':1'))).toBe('sql_unreachable');
  });
});
