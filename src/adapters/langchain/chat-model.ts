import type { BaseLanguageModelInput } from '@langchain/core/language_models/base';
import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from '@langchain/core/language_models/chat_models';
import type { AIMessageChunk, BaseMessage } from '@langchain/core/messages';
import type { ChatResult } from '@langchain/core/outputs';
import type { Runnable } from '@langchain/core/runnables';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import type { Generation, JsonObject, Reply } from '../../index.js';
import { conversationOf, messageOf } from './messages.js';

type Options = BaseChatModelCallOptions & { tools?: BindToolsInput[] };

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

  async _generate(given: BaseMessage[], options: Options): Promise<ChatResult> {
    const tools = options.tools?.map((tool) => {
      const { name, description = '', parameters } = convertToOpenAITool(tool).function;
      return { name, description, parameters: parameters as JsonObject };
    });
    const { key, reply } = await this.#generate({ ...conversationOf(given, this.#replies), tools });
    this.#replies.set(key, reply);
    return { generations: [{ text: reply.text, message: messageOf(key, reply) }] };
  }
}
