import { type CallToolResult, type Tool as Definition, isSpecType } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/error.js';
import type { JsonObject } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { withoutInvisible } from '../../gate/hidden.js';
import { mapStrings } from '../../gate/leaves.js';
import { fits } from '../../gate/pattern.js';
import { timeLimited } from '../../gate/schema.js';
import { defineTool, type Tool, toolFailure } from '../../gate/tool.js';
import type { Image } from '../../journal/message.js';
import { checkSchema, toolName } from '../bundle.js';
import type { ServerHost } from './host.js';

/** How a call is to be made. */
export interface How {
  signal: AbortSignal;
  /** Running it twice does no harm. */
  isRepeatable: boolean;
}

type Send = (tool: Definition, args: JsonObject, how: How) => Promise<CallToolResult>;

/** The kinds of image that every provider takes. */
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;

/** A server's tools. One that cannot be used is set aside with a warning, and harms none of the others. */
export async function toolsOf(
  listed: unknown[],
  host: ServerHost,
  send: Send,
): Promise<{ tools: Tool[]; warnings: string[] }> {
  const tools = new Map<string, Tool>();
  const warnings: string[] = [];
  for (const entry of listed) {
    // Servers leave out the type of a tool that takes nothing.
    const definition = { ...Object(entry), inputSchema: { type: 'object', ...Object(entry).inputSchema } };
    try {
      if (!isSpecType.Tool(definition)) throw new Error('It is not a tool as MCP defines one.');
      const tool = toolOf(definition as Definition, host, send);
      await checkSchema(tool.input, tool.name);
      if (!tools.has(tool.name)) tools.set(tool.name, tool);
    } catch (error) {
      warnings.push(`${excerpt(toolName(host.name, `${definition.name}`), 100)} is set aside. ${messageOf(error)}`);
    }
  }
  return { tools: [...tools.values()], warnings };
}

function toolOf(definition: Definition, { name: server, config }: ServerHost, send: Send): Tool {
  const { name, description = '', inputSchema, annotations } = definition;
  const hints = config.trust ? annotations : undefined;
  const stated = Object.entries(config.effects).find(([pattern]) => fits(pattern, name))?.[1];
  const effect = stated ?? (hints?.readOnlyHint ? 'read' : 'external');
  const idempotent = hints?.idempotentHint === true;
  return defineTool({
    name: toolName(server, name),
    description: withoutInvisible(description),
    input: timeLimited(mapStrings(inputSchema as JsonObject, withoutInvisible)),
    effect,
    idempotent,
    untrustedDescription: !config.trust,
    timeoutMs: config.callSeconds * 1000,
    async run(args, { signal }) {
      const isRepeatable = effect === 'read' || idempotent;
      const { content = [], structuredContent, isError } = await send(definition, args, { signal, isRepeatable });
      if (!isError) return { content, structuredContent };
      const message = textOf({ content, structuredContent });
      return toolFailure('fatal', { code: 'tool_error', message, hint: 'Try other arguments or another way.' });
    },
    toText: textOf,
    toImages: imagesOf,
  });
}

type Result = Pick<CallToolResult, 'content' | 'structuredContent'>;

/** Bytes are described, never spelt out. Structured content mostly repeats the text, so it only stands in for none. */
function textOf({ content, structuredContent }: Result): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[${part.name}](${part.uri})`;
    if (part.type !== 'resource') return `[${part.type}: ${part.mimeType}]`;
    const { resource } = part;
    return 'text' in resource ? resource.text : `[${resource.uri}: ${resource.mimeType ?? 'binary data'}]`;
  });
  const hasText = content.some(({ type }) => type === 'text');
  if (!hasText && structuredContent !== undefined) parts.push(JSON.stringify(structuredContent));
  return parts.join('\n') || 'Done.';
}

function imagesOf({ content }: Result): Image[] {
  return content.flatMap((part) =>
    part.type === 'image' && IMAGE_TYPE.test(part.mimeType) ? { url: `data:${part.mimeType};base64,${part.data}` } : [],
  );
}
