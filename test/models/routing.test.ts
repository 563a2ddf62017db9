import { describe, expect, test } from 'vitest';
import { Breaker } from '#internal/models/routing/breaker.js';
import { Rate } from '#internal/models/routing/rate.js';
import { Latency } from '#internal/models/wire/latency.js';
import { embeddedOnly } from '../support/database.js';
import { openRuntime } from '../support/runtime.js';
import {
  ask,
  DONE,
  delta,
  finish,
  mockModel,
  mockProvider,
  openModels,
  refuses,
  says,
  sse,
  stream,
  user,
} from './mock-provider.js';

const down = refuses(503, 'Down');

async function pair(firstAnswers, settings = {}, secondAnswers = [says('Second')]) {
  const first = await mockProvider(...firstAnswers);
  const second = await mockProvider(...secondAnswers);
  const models = openModels({ first: { ...first.config, ...settings }, second: second.config });
  return { first, second, model: models.get(['first/m', 'second/m']) };
}

/** An answer that keeps each response waiting until the test gives it. */
function held() {
  const waiting = [];
  return { waiting, answer: (response) => waiting.push(response), giveNext: () => says('Hi')(waiting.shift()) };
}

describe('fallback', () => {
  test.each([
    ['an outage', down, 3],
    ['an empty balance', refuses(402, ''), 1],
    ['a wrong key', refuses(401, ''), 1],
    ['a long Retry-After', refuses(429, '', { 'retry-after': '86400' }), 1],
  ])('%s sends the call to the next model', async (_, answer, requests) => {
    const { first, model } = await pair([answer]);
    expect(await ask(model)).toMatchObject({ model: 'second/m', text: 'Second' });
    expect(first.requests).toHaveLength(requests);
  });

  test.each([
    ['context_overflow', 'prompt is too long'],
    ['content_rejected', 'Content Exists Risk'],
  ])('%s is left to the caller', async (code, message) => {
    const { first, second, model } = await pair([refuses(400, message)]);
    await expect(ask(model)).rejects.toMatchObject({ code });
    expect([first.requests.length, second.requests.length]).toEqual([1, 0]);
  });

  test('with no fallback, one kind of failure does not use up the retries of another', async () => {
    const mock = await mockModel([down, down, down, stream(finish(), DONE), says('Hi')]);
    expect((await mock.ask()).text).toBe('Hi');
  });

  test('when every model fails, the failure names each', async () => {
    const { model } = await pair([refuses(401, 'Wrong key')], {}, [down]);
    await expect(ask(model)).rejects.toMatchObject({
      code: 'model_unauthorized',
      message: expect.stringMatching(/first\/m.*Wrong key.*second\/m.*Down/),
    });
  });

  test('a dead model is passed over, yet still tried when nothing else answers', async () => {
    const { first, model } = await pair([...Array(5).fill(down), says('First')], {}, [
      ...Array(6).fill(says('Second')),
      refuses(402, ''),
    ]);
    for (let call = 0; call < 6; call++) await ask(model);
    expect(first.requests).toHaveLength(5);
    expect((await ask(model)).text).toBe('First');
  });

  test('an open breaker lets one call through after each rest, and a success closes it', () => {
    const breaker = new Breaker();
    for (let failures = 0; failures < 5; failures++) breaker.failed(0);
    expect([1000, 16_000, 16_001, 32_000].map((now) => breaker.admits(now))).toEqual([false, true, false, true]);
    breaker.succeeded();
    expect(breaker.admits(32_001)).toBe(true);
  });

  test('calls overflow to the next model once the queue is long', async () => {
    const { waiting, answer, giveNext } = held();
    const { model } = await pair([answer], { concurrency: 1, overflowAt: 2 });
    const replies = Array.from({ length: 5 }, () => ask(model));
    for (let given = 0; given < 3; given++) {
      await expect.poll(() => waiting.length).toBe(1);
      giveNext();
    }
    expect((await Promise.all(replies)).map((reply) => reply.text)).toEqual(['Hi', 'Hi', 'Hi', 'Second', 'Second']);
  });

  test('a model object that throws is explained and fallen back from', async () => {
    const broken = { id: 'mine/m', generate: () => Promise.reject(new TypeError('Oops')) };
    const { config } = await mockProvider(says('Second'));
    const models = openModels({ second: config });
    await expect(ask(models.get(broken))).rejects.toMatchObject({
      code: 'model_failed',
      message: 'mine/m failed: Oops',
    });
    expect((await ask(models.get([broken, 'second/m']))).text).toBe('Second');
  });

  // In a cluster, the watcher may begin to listen only after the text was taken back.
  test("a task's watchers are told to take back text from a failed attempt", embeddedOnly, async () => {
    const { config } = await mockProvider(stream(delta({ content: 'Half' })), says('Whole'));
    const reach = await openRuntime({
      providers: { mock: { ...config, retryDelay: 0.05 } },
      model: 'mock/m',
      agents: { helper: {} },
    });
    const task = await reach.submit({ input: 'Hi' });
    const texts = (await Array.fromAsync(task.events())).filter(({ type }) => type.startsWith('text.'));
    expect(texts.map((event) => event.text ?? event.type)).toEqual(['Half', 'text.withdrawn', 'Whole']);
    expect((await task.wait()).output).toBe('Whole');
  });
});

describe('the limiter', () => {
  test.each([[{}], [{ requestsPerMinute: 60_000 }]])(
    'holds calls in flight to the limit, and users take turns, with %j',
    async (limits) => {
      const { waiting, answer, giveNext } = held();
      const provider = await mockProvider(answer);
      const model = openModels({ mock: { ...provider.config, ...limits } }, 1).get('mock/m');
      const names = ['a', 'a', 'a', 'a', 'a', 'a', 'b'];
      const replies = names.map((name) => ask(model, { user: name, messages: [user(name)] }));
      for (const _ of names) {
        await expect.poll(() => waiting.length).toBe(1);
        giveNext();
      }
      await Promise.all(replies);
      expect(provider.requests.findIndex(({ body }) => body.messages[1].content === 'b')).toBeLessThanOrEqual(3);
    },
  );

  test('a 429 holds back other callers of that provider only, and a cancel ends every wait', async () => {
    const limited = await mockProvider(
      stream(delta({ content: 'x' }), { error: { code: 429, details: [{ retryDelay: '50s' }] } }),
    );
    const other = await mockProvider(says('Hi'));
    const models = openModels({ limited: limited.config, other: other.config }, 1);
    const controller = new AbortController();
    const { signal } = controller;
    const waits = [ask(models.get('limited/a'), { signal }), ask(models.get('limited/b'), { signal, user: 'u2' })];
    // These need the only slot, so the waiting calls cannot be holding it.
    for (let call = 0; call < 3; call++) await ask(models.get('other/m'));
    expect(limited.requests).toHaveLength(1);
    controller.abort('enough');
    expect((await Promise.allSettled(waits)).map(({ reason }) => reason)).toEqual(['enough', 'enough']);
    expect((await ask(models.get('other/m'))).text).toBe('Hi');
  });

  test('a cancel closes the connection and frees the slot', async () => {
    const controller = new AbortController();
    const provider = await mockProvider(() => controller.abort('enough'), says('Hi'));
    const model = openModels({ mock: provider.config }, 1).get('mock/m');
    await expect(ask(model, { signal: controller.signal })).rejects.toBe('enough');
    await expect.poll(() => provider.requests[0].socket.destroyed).toBe(true);
    expect((await ask(model)).text).toBe('Hi');
  });

  /** When each of `count` calls would start, on a clock that the test moves. */
  function starts(rate, count, tokens = 0, from = 1000) {
    let now = from;
    return Array.from({ length: count }, () => {
      now += Math.ceil(rate.waitMs(now, tokens));
      rate.book(now, tokens);
      return now;
    });
  }

  test.each([3, 60, 500, 10_000])('no minute holds more than %i requests, and nearly all are used', (limit) => {
    const times = starts(new Rate({ requestsPerMinute: limit }), 3 * limit + 1);
    expect(Math.min(...times.slice(limit).map((time, index) => time - times[index]))).toBeGreaterThan(60_000);
    expect(times.at(-1) - times[0]).toBeLessThan((3 * 60_000) / 0.95);
  });

  test('tokens are held to their limit, by true use once it is known', () => {
    expect(starts(new Rate({ tokensPerMinute: 10_000 }), 5, 4000)).toEqual([1000, 1000, 62_000, 62_000, 123_000]);
    expect(starts(new Rate({ tokensPerMinute: 10_000 }), 2, 50_000)).toEqual([1000, 62_000]);
    const rate = new Rate({ tokensPerMinute: 10_000 });
    const booking = rate.book(1000, 9000);
    expect(rate.waitMs(2000, 4000)).toBe(60_000);
    rate.settle(2000, booking, 500);
    expect(rate.waitMs(2000, 4000)).toBe(0);
  });

  test('after a 429 calls return spaced out, until successes ease the brake', () => {
    const rate = new Rate({});
    rate.slowDown(1000, 5000);
    const times = starts(rate, 50);
    expect(times[0]).toBe(6000);
    expect(times[49]).toBeGreaterThan(6900);
    for (let calls = 0; calls < 20; calls++) rate.settle(8000, rate.book(8000, 0), 0);
    expect(rate.limited).toBe(false);
  });
});

describe('timeouts', () => {
  const forever = (text) => (response) => {
    const timer = setInterval(() => response.write(text), 20);
    response.on('close', () => clearInterval(timer));
  };
  const word = sse([delta({ content: 'Hm' })]);

  test.each([
    ['firstByte', () => {}, 'did not begin'],
    ['silence', (response) => response.write(word), 'fell silent'],
    ['progress', forever(': ping\n\n'), 'no progress'],
    ['total', forever(word), 'did not finish'],
  ])('the %s clock ends a call', async (clock, answer, message) => {
    const mock = await mockModel([answer], { retries: 0, timeouts: { [clock]: 0.1 } });
    await expect(mock.ask()).rejects.toMatchObject({
      code: 'model_timeout',
      message: expect.stringContaining(message),
    });
  });

  test('keep-alives hold off the first-byte and silence clocks', async () => {
    const pings = (response, left = 150) => {
      if (left === 0) return response.end(sse([finish(), DONE]));
      response.write(left === 75 ? word : ': ping\n\n', () => setTimeout(pings, 20, response, left - 1));
    };
    expect(
      (
        await (
          await mockModel([(response) => pings(response)], { retries: 0, timeouts: { firstByte: 1.2, silence: 1.2 } })
        ).ask()
      ).text,
    ).toBe('Hm');
  });

  test('the first byte is expected by the last 20 similar calls, unless the model thinks', () => {
    const latency = new Latency();
    const record = (count, ms, thought = false) => {
      for (let call = 0; call < count; call++) latency.record(500, ms, thought);
      return latency.expectedMs(800, {});
    };
    expect([record(19, 1000), record(1, 1000), record(1, 50_000), record(20, 1000)]).toEqual([
      Infinity,
      120_000,
      200_000,
      120_000,
    ]);
    expect(latency.expectedMs(50_000, {})).toBe(Infinity);
    expect(latency.expectedMs(800, { reasoningEffort: 'high' })).toBe(Infinity);
    expect(record(1, 1000, true)).toBe(Infinity);
  });
});
