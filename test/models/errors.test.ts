import { describe, expect, test } from 'vitest';
import { mockModel, refuses, stream } from './mock-provider.js';

const error = (message, more = {}) => ({ error: { message, ...more } });

async function failureOf(answer, id = 'mock/m') {
  const mock = await mockModel([answer], { retries: 0 }, id);
  return mock.ask().then(
    () => expect.unreachable(),
    (failure) => failure,
  );
}

describe('an error is classified by its body first', () => {
  const quota = error('You exceeded your current quota, please check your plan and billing details.', {
    code: 'insufficient_quota',
  });
  const gemini = (quotaId) =>
    error('Check your plan and billing details.', {
      status: 'RESOURCE_EXHAUSTED',
      details: [{ violations: [{ quotaId }] }],
    });

  test.each([
    ['model_billing', 429, quota],
    ['model_billing', 429, error('Account suspended', { type: 'exceeded_current_quota_error' })],
    ['model_billing', 429, error('余额不足或无可用资源包,请充值。', { code: '1113' })],
    ['model_billing', 429, gemini('GenerateRequestsPerDayPerProjectPerModel')],
    ['model_billing', 500, error('insufficient balance (1008)')],
    ['model_billing', 400, error('Your credit balance is too low to access the API.')],
    ['model_billing', 402, ''],
    ['model_rate_limited', 429, gemini('GenerateRequestsPerMinutePerProjectPerModel')],
    ['model_rate_limited', 429, error('Allocated quota exceeded', { code: 'Throttling.AllocationQuota' })],
    [
      'model_rate_limited',
      429,
      error('See https://example.com/error-code#token-limit', { code: 'insufficient_quota' }),
    ],
    ['model_rate_limited', 400, error('Too many tokens per day; the prompt is too long for what is left')],
    ['content_rejected', 400, error('Content Exists Risk')],
    [
      'content_rejected',
      400,
      error('Input data may contain inappropriate content.', { code: 'data_inspection_failed' }),
    ],
    ['content_rejected', 400, error('The response was filtered', { code: 'content_filter' })],
    ['content_rejected', 400, error('Could not process image')],
    ['model_unauthorized', 401, error('No')],
    ['model_not_found', 404, 'Not Found'],
    ['model_request_invalid', 422, { detail: 'temperature is out of range' }],
    ['model_unavailable', 502, '<html>Bad Gateway</html>'],
    ['model_unavailable', 529, error('Overloaded', { type: 'overloaded_error' })],
  ])('%s from %i %j', async (code, status, body) => {
    expect(await failureOf(refuses(status, body))).toMatchObject({ code, hint: expect.stringMatching(/\w/) });
  });

  test("DashScope's insufficient_quota is a throttle", async () => {
    expect((await failureOf(refuses(429, quota), 'dashscope/m')).code).toBe('model_rate_limited');
  });

  test.each([
    "This model's maximum context length is 65536 tokens.",
    "Your input exceeds this model's context window.",
    'prompt is too long: 210000 tokens > 200000 maximum',
    'input length and `max_tokens` exceed context limit',
    'The input token count (1200000) exceeds the maximum number of tokens allowed',
    'The input token count exceeds the maximum',
    'Range of input length should be [1, 30720]',
    'Your request exceeded model token limit: 262144',
    'Prompt exceeds max length',
    'invalid params, context window exceeds limit (2013)',
    'the request exceeds the available context size',
    'Input length (9) exceeds the maximum allowed length (8)',
    "The input (9 tokens) is longer than the model's context length",
    'The number of tokens to keep is greater than the context length',
    "This model's maximum prompt length is 131072",
  ])('an overflow from %j, also wrapped and inside a stream', async (message) => {
    const wrapped = error('Provider returned error', { code: 400, metadata: { raw: JSON.stringify(error(message)) } });
    for (const answer of [refuses(400, error(message)), refuses(400, wrapped), stream(wrapped)]) {
      expect(await failureOf(answer)).toMatchObject({
        code: 'context_overflow',
        message: `mock/m answered 400: ${message}`,
      });
    }
  });
});

describe('the wait that a 429 asks for', () => {
  const delay = error('Slow down', { details: [{ retryDelay: '12.5s' }] });

  test.each([
    [{ 'retry-after-ms': '250', 'retry-after': '9' }, 250],
    [{ 'retry-after': '9' }, 9000],
    [{ 'retry-after': 'Thu, 01 Jan 2015 00:00:00 GMT' }, 0],
    [{ 'retry-after': 'soon' }, 12_500],
    [{}, 12_500],
  ])('is read from %j, or else the body', async (headers, ms) => {
    expect((await failureOf(refuses(429, delay, headers))).retryAfterMs).toBe(ms);
  });

  test('is not sat out if it is long: the failure gives the time', async () => {
    const mock = await mockModel([
      refuses(429, error('Slow down'), { 'retry-after': 'Fri, 01 Jan 2100 12:00:00 GMT' }),
    ]);
    await expect(mock.ask()).rejects.toThrow('until 2100-01-01T12:00');
    expect(mock.requests).toHaveLength(1);
  });
});

test('a message never repeats the key, and stays short however long the body', async () => {
  const pour = (response) => response.write('x'.repeat(50_000), (failed) => failed || pour(response));
  const { message } = await failureOf((response) => {
    response.writeHead(401).write('Wrong key test-key-123 ');
    pour(response);
  });
  expect(message).toMatch(/^mock\/m answered 401: Wrong key \[key\] x{400,500}…$/);
});
