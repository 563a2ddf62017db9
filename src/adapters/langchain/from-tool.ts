import { type StructuredToolInterface, ToolInputParsingException } from '@langchain/core/tools';
import { toJsonSchema } from '@langchain/core/utils/json_schema';
import { type JsonObject, type Tool, toolFailure } from '../../index.js';

/**
 * A LangChain tool as one of ours. LangChain does not say what a tool changes, so it is `external`, and asks, until
 * `options` gives its `effect`.
 */
export function fromLangChainTool(
  tool: StructuredToolInterface,
  options: Partial<Omit<Tool<JsonObject>, 'input' | 'run'>> = {},
): Tool<JsonObject> {
  const { $schema: _dialect, ...input } = toJsonSchema(tool.schema) as JsonObject;
  return {
    name: tool.name,
    description: tool.description,
    ...options,
    input,
    async run(args, { signal, user, thread, context }): Promise<unknown> {
      try {
        return await tool.invoke(args, { signal, configurable: { user_id: user, thread_id: thread, context } });
      } catch (error) {
        if (!(error instanceof ToolInputParsingException)) throw error;
        return toolFailure('fatal', { code: 'invalid_arguments', message: error.message, hint: 'Mend the arguments.' });
      }
    },
  };
}
