import type { BaseLanguageModelInput } from '@langchain/core/language_models/base';
import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from '@langchain/core/language_models/chat_models';
import type { AIMessageChunk, BaseMessage } from '@langchain/core/messages';
import { parseJsonMarkdown } from '@langchain/core/output_parsers';
import type { ChatResult } from '@langchain/core/outputs';
import type { Runnable } from '@langchain/core/runnables';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import { toJsonSchema } from '@langchain/core/utils/json_schema';
import { interopParseAsync, isInteropZodSchema } from '@langchain/core/utils/types';
import type { Generation, JsonObject, Reply } from '../../index.js';
import { conversationOf, messageOf } from './messages.js';

type Options = BaseChatModelCallOptions & { tools?: BindToolsInput[]; outputSchema?: JsonObject };

/** Makes one recorded call to the agent's model, and gives the step's key with the reply. */
type Generate = (generation: Generation) => Promise<{ key: string; reply: Reply }>;

/** The agent's model, as a chain sees it. */
export class ChatModel extends BaseChatModel<Options> {
  readonly #generate: Generate;
  readonly #replies = new Map<string | undefined, Reply>();

  constructor(generate: Generate) {
    super({});
    this.#generate = generate;
  }

  _llmType(): string {
    return 'agent-reach';
  }

  override bindTools(
    tools: BindToolsInput[],
    options?: Partial<Options>,
  ): Runnable<BaseLanguageModelInput, AIMessageChunk, Options> {
    return this.withConfig({ ...options, tools });
  }

  /** The answer is held to the schema, rather than asked for as a call that the model might not make. */
  override withStructuredOutput(
    schema: object,
    options?: { includeRaw?: boolean },
  ): Runnable<BaseLanguageModelInput, never> {
    const { $schema: _dialect, ...outputSchema } = toJsonSchema(schema) as JsonObject;
    return this.withConfig({ outputSchema }).pipe(async (raw): Promise<never> => {
      const json = parseJsonMarkdown(raw.text, JSON.parse);
      const parsed = isInteropZodSchema(schema) ? await interopParseAsync(schema, json) : json;
      return (options?.includeRaw ? { raw, parsed } : parsed) as never;
    });
  }

  async _generate(given: BaseMessage[], options: Options): Promise<ChatResult> {
    const tools = options.tools?.map((tool) => {
      const { name, description = '', parameters } = convertToOpenAITool(tool).function;
      return { name, description, parameters: parameters as JsonObject };
    });
    const { outputSchema } = options;
    const { system, messages } = conversationOf(given, this.#replies);
    const told = outputSchema
      ? `${system}\n\nAnswer with JSON that fits: ${JSON.stringify(outputSchema)}`.trim()
      : system;
    const { key, reply } = await this.#generate({ system: told, messages, tools, outputSchema });
    this.#replies.set(key, reply);
    return { generations: [{ text: reply.text, message: messageOf(key, reply) }] };
  }
}
