import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startServer } from './sandboxes.js';

const CONTENT = {
  '.env': 'SECRET',
  '.reach/reach.db': 'SECRET',
  '.reach/workspaces/bob/diary.txt': 'SECRET',
  'reach.yaml': 'config',
  'skills/pdf/run.sh': 'echo from the skill',
  'skills/pdf/.env': 'SECRET',
};

const CERTIFICATE = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

/** What both tiers for programs must do. `setUp` takes the options of `makeSandboxes`. */
export function testConfinement(setUp) {
  test('a program gets its arguments, input and declared variables as they are, and works in the workspace', async () => {
    process.env.HOST_ONLY = 'SECRET';
    const { run, at } = setUp();
    const args = ['-c', 'cat > 笔记.txt; echo "$0|$TOKEN|$HOST_ONLY"; echo oops >&2; exit 3', '$(id); "x"'];
    const exit = await run({ command: 'sh', args, stdin: '你好', env: { TOKEN: 'a "b" #c' } });
    expect(exit).toEqual({ exitCode: 3, stdout: '$(id); "x"|a "b" #c|\n', stderr: 'oops\n' });
    expect(readFileSync(at('workspace/笔记.txt'), 'utf8')).toBe('你好');
    expect(statSync(at('workspace/笔记.txt')).uid).toBe(process.getuid());
  });

  test('nothing outside the workspace can be written, and the data folder is not there', async () => {
    const { sh, at } = setUp({ content: CONTENT });
    const reads = [at('.reach/reach.db'), at('.reach/workspaces/bob/diary.txt'), at('.env'), at('skills/pdf/.env')];
    const script = `sh ${at('skills/pdf/run.sh')}; cat ${reads.join(' ')}; grep CapEff /proc/self/status
      for path in ../outside /bin/new ${at('skills/pdf/run.sh')}; do echo x > $path && echo wrote $path; done
      echo x > ${at('new')}`;
    const { stdout, stderr } = await sh(script, { readOnly: [at('skills/pdf')] });
    expect(stdout).toBe('from the skill\nCapEff:\t0000000000000000\n');
    expect(stderr).toMatch(/reach\.db.*No such file/);
    expect(stderr).toMatch(/outside: Read-only file system/);
    expect(existsSync(at('new'))).toBe(false);
  });

  test('the file rules hold inside a workspace that is the whole project', async () => {
    const more = {
      '.git/HEAD': 'main',
      '.git/config': 'SECRET',
      '.git/modules/lib/config': 'SECRET',
      'a,"b"/.ssh/key': 'SECRET',
      'src/a.txt': 'old',
    };
    const { sh, at } = setUp({ content: { ...CONTENT, ...more }, workspace: '.' });
    const { stdout, stderr } = await sh(`grep -r SECRET .; mv .reach moved; mv .env moved; cat moved
      for path in reach.yaml skills/new .git/HEAD .reach/new src/a.txt; do echo new > $path && echo $path; done`);
    expect(stdout, stderr).toBe('src/a.txt\n');
    expect(readFileSync(at('.env'), 'utf8')).toBe('SECRET');
  });

  test('keys stay covered when their folder is renamed to one of packages or of git', async () => {
    const keys = {
      '.env': 'SECRET',
      'tls.pem': `${CERTIFICATE}-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----\n`,
      'secrets/db.txt': 'SECRET',
      'secrets/make.py': '',
      '.git/config': 'SECRET',
    };
    const places = ['node_modules', 'site-packages', '__pycache__', 'a/.git/objects', 'a/.git/refs'];
    const files = places.flatMap((_, at) =>
      Object.entries(keys).map(([name, text]) => [`workspace/${at}/${name}`, text]),
    );
    const { sh } = setUp({ content: Object.fromEntries(files) });
    const moves = places.map((place, at) => `mv ${at} ${place}`);
    expect(await sh(['mkdir -p a/.git', ...moves].join(' && '))).toMatchObject({ exitCode: 0 });
    expect((await sh('grep -r SECRET .; echo ran')).stdout).toBe('ran\n');
  });

  test("a package's certificates and code can be read, whatever their names", async () => {
    const content = {
      'workspace/site-packages/certifi/cacert.pem': `# Issuer: Root\n${CERTIFICATE}`,
      'workspace/node_modules/sdk/credentials/chain/index.js': 'code',
    };
    const { stdout } = await setUp({ content }).sh('cat site-packages/*/*.pem node_modules/sdk/*/*/*.js');
    expect(stdout).toBe(Object.values(content).join(''));
  });

  test('there is no network', async () => {
    const server = await startServer();
    const { stdout } = await setUp().node(`fetch('http://${server.host}').catch((e) => console.log(e.cause.code))`);
    expect(stdout).toBe('ECONNREFUSED\n');
    expect(server.connections).toBe(0);
  });

  test('only a host that is both declared and within the network rules is reached', async () => {
    const [good, undeclared, unallowed] = await Promise.all([startServer(), startServer(), startServer()]);
    const { node } = setUp({ network: { allow: [good.host, undeclared.host] } });
    const script = `(async () => {
      for (const host of ${JSON.stringify([good.host, undeclared.host, unallowed.host])}) {
        console.log((await fetch('http://' + host + '/fetched')).status);
        const { hostname, port } = new URL(process.env.http_proxy);
        const asking = http.request({ hostname, port, method: 'CONNECT', path: host }).end();
        const [{ statusCode }, tunnel] = await events.once(asking, 'connect');
        if (statusCode === 200) {
          const through = http.get('http://' + host + '/tunnel', { createConnection: () => tunnel });
          console.log(String(await (await events.once(through, 'response'))[0].toArray()));
        } else console.log('refused');
        tunnel.destroy();
        const request = http.get({ hostname, port, path: 'http://' + host + '/plain' });
        const [response] = await events.once(request, 'response');
        console.log(response.statusCode, String(await response.toArray()));
      }
    })()`;
    const { stdout, stderr } = await node(script, { hosts: [good.host, unallowed.host] });
    expect(stdout.split('\n'), stderr).toEqual([
      '200',
      'served /tunnel',
      '200 served /plain',
      '403',
      'refused',
      `403 ${undeclared.host} is not among the hosts that this tool declares.`,
      '403',
      'refused',
      `403 ${unallowed.host} is at 127.0.0.1, which is not a public address.`,
      '',
    ]);
    expect(undeclared.connections + unallowed.connections).toBe(0);
  });

  test.each([
    ['an endless loop', 'while :; do :; done', { seconds: 0.5 }, 'sandbox_timeout'],
    ['an output flood', 'yes', { outputMb: 0.1 }, 'sandbox_output'],
    ['a huge file', 'head -c 3000000 /dev/zero > big; exit', { fileMb: 1 }, 'sandbox_file_size'],
    [
      'a memory hog',
      `exec node -e "const kept = Buffer.alloc(150e6, 1); setInterval(() => kept, 1000)"`,
      { memoryMb: 64 },
      'sandbox_memory',
    ],
  ])('%s is stopped, and the next program runs', async (_, script, limits, code) => {
    const { sh } = setUp();
    const exit = await sh(script, { limits });
    expect(exit.stopped?.code).toBe(code);
    expect(exit.stdout.length).toBeLessThanOrEqual(0.1 * 2 ** 20);
    expect((await sh('echo well')).stdout).toBe('well\n');
  });

  test('a long-lived program talks on stdio until its signal aborts', async () => {
    const { sandboxes, client, abort } = setUp();
    const child = await sandboxes.start({ command: 'cat', workspace: false }, client);
    child.stdin.write('ping\n');
    expect(String(await once(child.stdout, 'data'))).toBe('ping\n');
    abort.abort();
    expect(await child.ended).toEqual({ exitCode: 137 });
  });

  test('a script raised to this tier still calls tools', async () => {
    const call = async (name, args) => ({ status: 'ok', data: { name, args } });
    const result = await setUp().evaluate('return [typeof process, await tools.echo({ a: 1 })]', { call });
    expect(result.value).toEqual(['undefined', { name: 'echo', args: { a: 1 } }]);
  });
}
