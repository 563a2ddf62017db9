import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { messageOf } from '../base/error.js';
import type { Message, ToolCall } from '../journal/message.js';
import type { Model, Prompt, ToolSpec } from '../models/model.js';
import { type Script, type ScriptedRequest, scriptedModel } from './scripted-model.js';

/** A scripted model behind an OpenAI-compatible endpoint on loopback. */
export interface ScriptedServer {
  /** For a provider's `baseUrl`. */
  baseUrl: string;
  requests: ScriptedRequest[];
  close(): Promise<void>;
}

interface WireMessage {
  role: string;
  content: string | { text?: string }[] | null;
  tool_calls?: { id: string; function: Omit<ToolCall, 'id'> }[];
  tool_call_id?: string;
}

/** Serves a script over HTTP, for tests that run the CLI or another process. An error in the script is a 400. */
export async function scriptedServer(script: Script): Promise<ScriptedServer> {
  const model = scriptedModel(script);
  const server = createServer((request, response) => {
    complete(model, request, response).catch((error) => {
      response.statusCode = 400;
      response.end(JSON.stringify({ error: { message: messageOf(error) } }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: model.requests,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function complete(model: Model, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = (await json(request)) as { messages: WireMessage[]; tools?: { function: ToolSpec }[] };
  const system = body.messages.find(({ role }) => role === 'system');
  const prompt: Prompt = {
    system: system ? textOf(system) : '',
    tools: (body.tools ?? []).map((tool) => tool.function),
  };
  const disconnected = new AbortController();
  response.on('close', () => disconnected.abort());

  const send = (chunk: object): boolean => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  response.setHeader('content-type', 'text/event-stream');
  const { calls, cut, usage } = await model.generate({
    prompt,
    messages: messagesOf(body.messages.filter((message) => message !== system)),
    sampling: {},
    user: 'local',
    signal: disconnected.signal,
    onText: (content) => send({ choices: [{ index: 0, delta: { content } }] }),
    onWithdraw: () => {},
  });

  const tool_calls = calls.map(({ id, ...called }, index) => ({ index, id, type: 'function', function: called }));
  const ending = calls.length > 0 ? 'tool_calls' : 'stop';
  send({ choices: [{ index: 0, delta: { tool_calls }, finish_reason: cut ? 'length' : ending }] });
  send({ choices: [], usage: { prompt_tokens: usage.inputTokens, completion_tokens: usage.outputTokens } });
  response.end('data: [DONE]\n\n');
}

function messagesOf(wire: WireMessage[]): Message[] {
  let calls: ToolCall[] = [];
  return wire.map((message): Message => {
    const text = textOf(message);
    if (message.role === 'tool') {
      const call = calls.find(({ id }) => id === message.tool_call_id) as ToolCall;
      return { role: 'tool', call, text, failed: text.startsWith('Error (') };
    }
    if (message.role !== 'assistant') return { role: 'user', text };
    calls = (message.tool_calls ?? []).map(({ id, function: called }) => ({ id, ...called }));
    return { role: 'assistant', reply: { model: '', text, calls, usage: { inputTokens: 0, outputTokens: 0 } } };
  });
}

function textOf({ content }: WireMessage): string {
  return Array.isArray(content) ? content.map(({ text }) => text ?? '').join('') : (content ?? '');
}
