import { isJsonObject, type JsonObject } from '../../base/json.js';
import type { Message, Reply } from '../../journal/message.js';
import type { ModelRequest, Prompt } from '../model.js';
import type { Settings } from '../settings.js';
import {
  isEmptyReply,
  placeResult,
  replayableArguments,
  signedFrom,
  type UserContent,
  userContent,
  wellFormed,
  wireCallId,
} from '../wire/history.js';
import { adaptTools, aliasOf } from '../wire/tools.js';
import type { ChatReplay } from './chunk.js';

/** Google's documented signature for a call that Gemini did not make. */
const FOREIGN_SIGNATURE = 'skip_thought_signature_validator';

/** Some JSON, and its length in UTF-8. */
export interface Sized {
  json: string;
  bytes: number;
}

/** A message as it was last written. Call ids depend on its place, and signatures on what came after it. */
interface Written extends Sized {
  index: number;
  signed: boolean;
}

/** Writes Chat Completions request bodies for one model. Each prompt and each message is serialised once. */
export class RequestWriter {
  readonly #settings: Settings;
  readonly #prompts = new WeakMap<Prompt, Sized>();
  readonly #messages = new WeakMap<Message, Written>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /**
   * The body for a request. With `fresh`, it has no signed reasoning at all.
   * It is put together with `+` and sized from its parts, so that no copy of them is made before it is sent.
   */
  write(request: ModelRequest, fresh: boolean): Sized {
    const { messages, prompt } = request;
    const options = serialise(this.#options(request)).slice(0, -1);
    const start = this.#prompts.get(prompt) ?? this.#writePrompt(prompt);
    const body = { json: options + start.json, bytes: Buffer.byteLength(options) + start.bytes };
    const firstSigned = fresh ? messages.length : signedFrom(this.#settings.id, messages);
    let comma = prompt.system ? ',' : '';
    messages.forEach((message, index) => {
      const { json, bytes } = this.#written(message, messages, index, index >= firstSigned);
      if (json === '') return;
      body.json += comma + json;
      body.bytes += comma.length + bytes;
      comma = ',';
    });
    return { json: `${body.json}]}`, bytes: body.bytes + 2 };
  }

  #written(message: Message, history: readonly Message[], index: number, signed: boolean): Written {
    const known = this.#messages.get(message);
    if (known?.index === index && known.signed === signed) return known;
    const json = this.#writeMessage(message, history, index, signed);
    const written = { json, bytes: Buffer.byteLength(json), index, signed };
    this.#messages.set(message, written);
    return written;
  }

  #options({ sampling, outputSchema, prompt }: ModelRequest): object {
    const { name, outputCapField = 'max_tokens', effort, enforcesSchema, refusesStreamOptions } = this.#settings;
    const options: JsonObject = {
      model: name,
      stream: true,
      stream_options: refusesStreamOptions ? undefined : { include_usage: true },
      temperature: sampling.temperature,
      seed: sampling.seed,
    };
    if (sampling.maxOutputTokens) options[outputCapField] = sampling.maxOutputTokens;
    const level = sampling.reasoningEffort;
    if (level) Object.assign(options, effort?.(level, name) ?? { reasoning_effort: level });
    // A server that enforces a format can no longer produce a tool call.
    if (enforcesSchema && outputSchema?.type === 'object' && prompt.tools.length === 0) {
      options.response_format = { type: 'json_schema', json_schema: { name: 'output', schema: outputSchema } };
    }
    if (this.#settings.cachesOnRequest && name.includes('claude')) options.cache_control = { type: 'ephemeral' };
    return Object.assign(options, this.#settings.options);
  }

  /** The tools, and the list of messages as far as the system's. */
  #writePrompt(prompt: Prompt): Sized {
    const tools = adaptTools(prompt.tools, this.#settings).map((tool) => ({ type: 'function', function: tool }));
    const system = prompt.system && serialise({ role: 'system', content: prompt.system });
    const json = `${tools.length > 0 ? `,"tools":${serialise(tools)}` : ''},"messages":[${system}`;
    const written = { json, bytes: Buffer.byteLength(json) };
    this.#prompts.set(prompt, written);
    return written;
  }

  #writeMessage(message: Message, history: readonly Message[], index: number, signed: boolean): string {
    switch (message.role) {
      case 'user':
        return this.#writeUser(message);
      case 'assistant':
        return isEmptyReply(message.reply) ? '' : serialise(this.#assistant(message.reply, index, signed));
      case 'tool': {
        const { id, text, followUp } = placeResult(this.#settings.id, message, history, index);
        const json = serialise({ role: 'tool', tool_call_id: id, content: text });
        return followUp ? `${json},${this.#writeUser(followUp)}` : json;
      }
    }
  }

  #writeUser(content: UserContent): string {
    const { text, images } = userContent(content, this.#settings);
    if (images.length === 0) return serialise({ role: 'user', content: text });
    const parts = images.map(({ url }) => ({ type: 'image_url', image_url: { url } }));
    return serialise({ role: 'user', content: text ? [{ type: 'text', text }, ...parts] : parts });
  }

  #assistant(reply: Reply, index: number, signed: boolean): JsonObject {
    const { id: model, requiresReasoning, refusesReasoning, requiresSignature } = this.#settings;
    const own = reply.model === model;
    const {
      field = 'reasoning_content',
      details,
      extras,
    } = (own && isJsonObject(reply.replay) ? reply.replay : {}) as ChatReplay;
    const message: JsonObject = { role: 'assistant', content: reply.text };

    if (own && !refusesReasoning) {
      if (details && signed) message.reasoning_details = details;
      if (field === 'think') message.content = `<think>${reply.reasoning}</think>\n\n${reply.text}`;
      else if (field !== 'reasoning_details' && !details) message[field] = reply.reasoning;
    }
    if (requiresReasoning) message.reasoning_content = (own && reply.reasoning) || ' ';
    if (reply.calls.length === 0) return message;

    const unsigned = requiresSignature ? { google: { thought_signature: FOREIGN_SIGNATURE } } : undefined;
    message.tool_calls = reply.calls.map((call, position) => ({
      id: wireCallId(model, reply, index, position),
      type: 'function',
      function: { name: aliasOf(call.name), arguments: replayableArguments(call) },
      extra_content: (signed && extras?.[position]) || (position === 0 ? unsigned : undefined),
    }));
    return message;
  }
}

function serialise(value: object): string {
  const json = JSON.stringify(value);
  // A lone surrogate is the only thing that is written as such an escape.
  return json.includes('\\ud') ? JSON.stringify(value, wellFormed) : json;
}
