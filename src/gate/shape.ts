import { failureOf } from '../base/error.js';
import type { Json } from '../base/json.js';
import { head } from '../base/text.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import type { ToolResult } from '../journal/tool-result.js';
import { keepImages } from '../task/images.js';
import type { Run } from '../task/run.js';
import { firstPart, handleOf, RESULT_CHARS } from './excerpt.js';
import type { Outcome } from './executor.js';
import { type Tool, ToolFailure } from './tool.js';

type Shaped = Pick<Payloads['tool.finished'], 'status' | 'data' | 'kept' | 'error' | 'text' | 'images'>;

const MOST_RESULT_CHARS = 32_000_000;
const MOST_ERROR_CHARS = 2000;
const UNUSABLE = { code: 'unusable_result', hint: 'The call ran, but its result is lost. Ask for less, or go on.' };

/** The gate's last stage: turns what a tool gave into JSON, with anything big kept as an artifact. */
export function shape(run: Run, tool: Tool | undefined, outcome: Outcome, maxChars: number = RESULT_CHARS): Shaped {
  if (outcome instanceof ToolFailure) {
    const { message } = outcome.error;
    const shortened = message.length > MOST_ERROR_CHARS ? `${head(message, MOST_ERROR_CHARS)}…` : message;
    return { status: outcome.status, error: { ...outcome.error, message: shortened } };
  }
  try {
    return shapeData(run, tool, outcome.data, tool?.maxChars ?? maxChars);
  } catch (error) {
    return { status: 'fatal', error: failureOf(error, UNUSABLE) };
  }
}

function shapeData(run: Run, tool: Tool | undefined, data: unknown, maxChars: number): Shaped {
  const isText = typeof data === 'string';
  const plain = isText ? data : (JSON.stringify(data) ?? 'null');
  if (plain.length > MOST_RESULT_CHARS) {
    throw new Error(`The result has ${plain.length} characters, and the limit is ${MOST_RESULT_CHARS}.`);
  }

  const shaped: Shaped = { status: 'ok', images: keepImages(run, tool?.toImages?.(data)) };
  if (plain.length > RESULT_CHARS) shaped.kept = { artifact: run.keep(plain), as: isText ? 'text' : 'json' };
  else shaped.data = isText ? plain : JSON.parse(plain);

  const text = tool?.toText?.(data) ?? plain;
  if (text.length > maxChars) {
    const artifact = text === plain && shaped.kept ? shaped.kept.artifact : run.keep(text);
    shaped.text = firstPart(text, handleOf(artifact), maxChars);
  } else if (text !== plain || shaped.kept) {
    shaped.text = text;
  }
  return shaped;
}

/** A recorded result as code gets it: whole, with no cap or mark. */
export async function wholeResult(
  event: StoredEvent<'tool.finished'>,
  readArtifact: (id: string) => Promise<string | undefined>,
): Promise<ToolResult> {
  const { status, durationMs, error, kept } = event;
  if (status !== 'ok') return { status, error: error as NonNullable<typeof error>, durationMs };
  if (!kept) return { status, data: event.data as Json, durationMs };

  const content = await readArtifact(kept.artifact);
  const data = content !== undefined && kept.as === 'json' ? JSON.parse(content) : (content ?? null);
  return { status, data, durationMs };
}
