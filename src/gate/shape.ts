import { failureOf } from '../base/error.js';
import type { Json } from '../base/json.js';
import { head } from '../base/text.js';
import { estimateTokens } from '../base/tokens.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import type { ToolResult } from '../journal/tool-result.js';
import { keepImages } from '../task/images.js';
import type { Run } from '../task/run.js';
import { firstPart, handleOf, RESULT_CHARS } from './excerpt.js';
import type { Outcome } from './executor.js';
import { mayHide, withoutHidden, withoutInvisible } from './hidden.js';
import { flagInstructions, readsLikeInstruction } from './injection.js';
import { mapStrings } from './leaves.js';
import type { Secrets } from './secrets.js';
import { type Tool, ToolFailure } from './tool.js';

type Shaped = Pick<Payloads['tool.finished'], 'status' | 'data' | 'kept' | 'error' | 'text' | 'images' | 'suspicious'>;

/** How a result is to be shaped. */
export interface Shaping {
  tool?: Tool;
  secrets: Secrets;
  maxChars?: number;
  maxTokens?: number;
  untrusted: boolean;
  /** The model may write the text back, as it does a file's, so nothing is taken out of it or put in. */
  verbatim: boolean;
}

const MOST_RESULT_CHARS = 32_000_000;
const MOST_ERROR_CHARS = 2000;
const UNUSABLE = { code: 'unusable_result', hint: 'The call ran, but its result is lost. Ask for less, or go on.' };

/** The gate's last stage: turns what a tool gave into JSON with no secret in it, and keeps anything big as an artifact. */
export function shape(run: Run, outcome: Outcome, shaping: Shaping): Shaped {
  const { secrets } = shaping;
  if (outcome instanceof ToolFailure) {
    const { message, ...error } = secrets.redactJson(outcome.error);
    const shortened = message.length > MOST_ERROR_CHARS ? `${head(message, MOST_ERROR_CHARS)}…` : message;
    return { status: outcome.status, error: { ...error, message: shortened } };
  }
  try {
    return shapeData(run, outcome.data, shaping);
  } catch (error) {
    return { status: 'fatal', error: secrets.redactJson(failureOf(error, UNUSABLE)) };
  }
}

function shapeData(run: Run, data: unknown, shaping: Shaping): Shaped {
  const { tool, secrets, untrusted, verbatim } = shaping;
  const isText = typeof data === 'string';
  const plain = isText ? secrets.redact(data) : secrets.stringify(data);
  if (plain.length > MOST_RESULT_CHARS) {
    throw new Error(`The result has ${plain.length} characters, and the limit is ${MOST_RESULT_CHARS}.`);
  }

  const shaped: Shaped = { status: 'ok', images: keepImages(run, tool?.toImages?.(data)) };
  if (plain.length > RESULT_CHARS) shaped.kept = { artifact: run.keep(plain), as: isText ? 'text' : 'json' };
  else shaped.data = isText ? plain : JSON.parse(plain);

  let text = tool?.toText ? secrets.redact(tool.toText(data)) : plain;
  if (untrusted && !verbatim && mayHide(text)) {
    text = isText || tool?.toText ? withoutHidden(text) : JSON.stringify(mapStrings(JSON.parse(text), withoutHidden));
  }
  const maxChars = capOf(text, shaping);
  if (text.length > maxChars) {
    const artifact = text === plain && shaped.kept ? shaped.kept.artifact : run.keep(text);
    text = firstPart(text, handleOf(artifact), maxChars);
  }
  if (untrusted && readsLikeInstruction(withoutInvisible(text))) {
    shaped.suspicious = true;
    if (!verbatim) text = flagInstructions(withoutInvisible(text));
  }
  if (text !== plain || shaped.kept) shaped.text = text;
  return shaped;
}

/** How many characters of a text the model gets at once. */
function capOf(text: string, { tool, maxChars = RESULT_CHARS, maxTokens = Number.POSITIVE_INFINITY }: Shaping): number {
  const shown = text.slice(0, tool?.maxChars ?? maxChars);
  if (shown.length <= maxTokens) return shown.length;
  return Math.floor(shown.length * Math.min(1, maxTokens / estimateTokens(shown)));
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
