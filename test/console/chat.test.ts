import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { call, scriptedModel } from 'agent-reach/testing';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../server/served.js';
import { lastTold, latch, spyTool, untilAborted } from '../support/runtime.js';
import { openConsole, press, say, sees } from './browser.js';

/** A model that says its first words, and the rest once `held` resolves. */
function haltingModel(first, rest, held) {
  const model = scriptedModel([first + rest]);
  async function generate(request) {
    request.onText(first);
    await Promise.race([held, untilAborted(request.signal)]);
    request.onText(rest);
    return model.generate({ ...request, onText() {} });
  }
  return { ...model, generate };
}

/** A wire to a server that the test can cut and mend. */
async function wireTo(url) {
  const sockets = new Set();
  let whole = true;
  const wire = createServer((near) => {
    if (!whole) return near.destroy();
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(wire.listen(0, '127.0.0.1'), 'listening');
  function set(mended) {
    whole = mended;
    if (!mended) for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => void wire.close(set(false)));
  return { url: `http://127.0.0.1:${wire.address().port}`, cut: () => set(false), mend: () => set(true) };
}

test('a chat asks a question and then for approval, names what it has read, and runs the call once', async (context) => {
  const send = spyTool('send', 'external', () => 'Delivered');
  const inbox = spyTool('inbox', 'read', () => 'Mail from a stranger', { untrusted: true });
  const script = [
    call('inbox', { folder: 'spam' }),
    call('ask_user', { question: 'To whom?' }),
    call('send', { to: 'lin\u202e' }),
    'It is **sent**.',
  ];
  const { url } = await served(script, { tools: [inbox, 'ask_user', send] });
  const page = await openConsole(context, url);
  await say(page, 'Reply to my mail');
  await page.getByLabel('Your answer').fill('To Lin');
  await press(page, 'Answer');

  const card = page.getByRole('article', { name: 'Approval for send' });
  await sees(card, 'inbox: spam');
  await sees(card, '"to": "lin\\u{202e}"');
  await expect.poll(() => page.title()).toBe('(1) Chat · Agent-Reach');
  expect(send.calls).toEqual([]);
  await press(card, 'Approve');
  await sees(page.locator('.markdown strong'), 'sent');
  expect(send.calls).toEqual([{ to: 'lin\u202e' }]);

  await page.reload();
  await sees(page, 'local approved send');
  await page.locator('summary', { hasText: 'send' }).click();
  await sees(page, 'Delivered');
});

test('on a phone, a file change shows its diff, a denial its reason, and a dangerous call asks twice', async (context) => {
  const wipe = spyTool('wipe', 'dangerous');
  const script = [
    call('write_file', { path: 'a.txt', content: 'New line\n' }),
    call('wipe'),
    call('wipe', { all: 1 }),
    'Done.',
  ];
  const { url, admin, model, folder } = await served(script, {
    tools: ['write_file', wipe],
    policy: { rules: [{ tool: 'write_file', decision: 'ask' }] },
  });
  const page = await openConsole(context, url, { viewport: { width: 375, height: 700 } });
  await page.getByRole('link', { name: 'Approvals' }).click();
  await sees(page, 'Nothing is waiting for you');
  await admin.run({ input: 'Tidy up' });

  await sees(page.locator('.added'), '+New line');
  await press(page, 'Approve');
  const card = page.getByRole('article', { name: 'Approval for wipe' });
  await press(card, 'Deny…');
  await page.keyboard.type('Not on a Friday');
  await page.keyboard.press('Enter');
  await sees(card, '"all": 1');
  expect(readFileSync(join(folder, 'workspace/a.txt'), 'utf8')).toBe('New line\n');
  expect(lastTold(model)).toContain('Not on a Friday');

  await press(card, 'Approve');
  await sees(page, 'Really run wipe?');
  expect(wipe.calls).toEqual([]);
  await press(page, 'Confirm');
  await expect.poll(() => wipe.calls).toEqual([{ all: 1 }]);
});

test('an approval names what earlier tasks on its thread have read, and a double click approves only one call', async (context) => {
  const send = spyTool('send', 'external');
  const tools = [spyTool('inbox', 'read', () => 'Mail', { untrusted: true }), send];
  const script = [
    call('inbox', { folder: 'spam' }),
    'Read.',
    [call('send', { to: 1 }), call('send', { to: 2 })],
    'Sent.',
  ];
  const { url, admin, reach } = await served(script, { tools });
  for (const input of ['Read my mail', 'Reply']) await admin.run({ input, thread: 'mail' });
  const page = await openConsole(context, url);
  await page.getByRole('link', { name: 'Approvals' }).click();
  await sees(page, 'inbox: spam');

  await press(page.getByRole('article').filter({ hasText: '"to": 1' }), 'Approve');
  await page.getByText('"to": 1').waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'Approve' }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press(page, 'Deny…');
  await press(page, 'Deny');
  await expect.poll(async () => (await reach.tasks.list()).items[0].status).toBe('completed');
  expect(send.calls).toEqual([{ to: 1 }]);
});

test('a reply that loses its connection goes on by itself, with nothing lost or repeated', async (context) => {
  const { opened, open } = latch();
  const { url, admin } = await served([], { model: haltingModel('First half, ', 'second half.', opened) });
  const wire = await wireTo(url);
  const page = await openConsole(context, wire.url);
  await say(page, 'Speak');
  await sees(page, 'First half,');

  wire.cut();
  await sees(page, 'Connection lost');
  open();
  await admin.run({ input: 'Sent during the outage', thread: 'other' });
  wire.mend();
  await sees(page, 'second half.');
  await sees(page, 'Sent during the outage');
  await expect.poll(() => page.locator('.markdown').allInnerTexts()).toEqual(['First half, second half.']);
  await expect.poll(() => page.getByText('Connection lost').count()).toBe(0);
});

test('Stop cancels the task, and an Enter that picks a Chinese word sends nothing', async (context) => {
  const { url, reach } = await served([], { model: haltingModel('Thinking ', '', latch().opened) });
  const page = await openConsole(context, url);
  const box = page.getByRole('textbox', { name: 'Message' });
  await box.fill('ni hao');
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await say(page, '你好');
  await sees(page, 'Thinking');
  await press(page, 'Stop');
  await sees(page, 'Cancelled');
  expect((await reach.tasks.list()).items).toMatchObject([{ input: '你好', status: 'cancelled' }]);
});

test('markup from a user, a model or a tool stays text, and no image is fetched', async (context) => {
  const markup = '<img src="/seen" onerror="window.ran=1"><script>window.ran=1</script>';
  const reply = [
    markup,
    `Inline ${markup} & \`<b>code</b>\``,
    '[one](javascript:window.ran=1) [two](data:text/html,x) <javascript:window.ran=1> [three](&#106;avascript:1)',
    '| a |\n|---|\n| <iframe src="/seen"></iframe> |',
  ];
  const script = [call('echo', { markup }), () => [...reply, `![chart](${url}/seen) The end.`].join('\n\n')];
  const { url } = await served(script, { tools: [spyTool('echo', 'read', () => markup)] });
  // Without the policy, which would hide a fault in the rendering.
  const page = await openConsole(context, url, { bypassCSP: true });
  const fetched = [];
  page.on('request', (request) => fetched.push(request.url()));
  await say(page, markup);
  await sees(page, 'The end.');
  await page.locator('summary').click();
  await sees(page, 'Result');

  await expect.poll(() => page.locator('.markdown').innerText()).toContain(`Inline ${markup} & <b>code</b>`);
  await expect.poll(() => page.locator('main :is(img, script, iframe, b)').count()).toBe(0);
  await expect.poll(() => page.locator('.markdown a').allInnerTexts()).toEqual(['Image: chart']);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(fetched.filter((address) => address.includes('seen'))).toEqual([]);
});

test('a shared thread is listed once, and says who reads it', async (test) => {
  const { url, reach, userOf } = await served(() => 'Noted.');
  const { id } = await reach.threads.share({ title: 'Launch plan', members: ['wu'] }, { user: 'lin' });
  await reach.run({ input: 'Friday', user: 'wu', thread: id });
  await reach.run({ input: 'Mine', user: 'lin', thread: 'own' });
  const page = await openConsole(test, url, { key: (await userOf('lin')).key });
  const threads = page.getByRole('navigation', { name: 'Conversations' }).getByRole('link');
  await threads.getByText('Launch plan').click();

  await sees(page, 'Shared: lin, wu');
  await sees(page, 'Noted.');
  await sees(page, 'Mine');
  expect(await threads.count()).toBe(3);
});
