import { randomBytes } from 'node:crypto';
import { type JsonObject, parseJson, textOf } from '../../base/json.js';
import type { ToolCall } from '../../journal/message.js';
import { CALL_WEIGHT } from '../wire/attempt.js';
import type { CallDelta } from './chunk.js';

interface Draft extends ToolCall {
  index: number | undefined;
  extra: JsonObject | null;
}

/** Puts streamed pieces of tool calls together, however a server numbers and labels them. */
export class CallAssembler {
  readonly drafts: Draft[] = [];

  /** Takes one piece, and gives how much it added. */
  add(delta: CallDelta): number {
    const index = delta.index ?? undefined;
    const id = String(delta.id || '');
    const name = String(delta.function?.name || '');
    const text = textOf(delta.function?.arguments ?? '');

    let draft = this.#find(index, id, name);
    const opens = !draft || (name !== '' && startsAnother(draft, id, name, text));
    if (!draft || opens) {
      draft = { id, name, arguments: '', index, extra: null };
      this.drafts.push(draft);
    }
    draft.id ||= id;
    draft.name ||= name;
    draft.arguments += text;
    draft.extra = delta.extra_content ?? draft.extra;
    return text.length + (opens ? CALL_WEIGHT + name.length + id.length : 0);
  }

  /** The finished calls, each with an id of its own. */
  calls(): ToolCall[] {
    const ids = new Set<string>();
    return this.drafts.map((draft) => {
      const id = draft.id && !ids.has(draft.id) ? draft.id : randomBytes(5).toString('hex').slice(1);
      ids.add(id);
      return { id, name: draft.name, arguments: draft.arguments };
    });
  }

  #find(index: number | undefined, id: string, name: string): Draft | undefined {
    const sameIndex = (draft: Draft): boolean => index === undefined || draft.index === index;
    const sameId = id ? this.drafts.findLast((draft) => draft.id === id && sameIndex(draft)) : undefined;
    // A piece without a name belongs to some earlier call, whatever its index says.
    return sameId ?? this.drafts.findLast(sameIndex) ?? (name ? undefined : this.drafts.at(-1));
  }
}

/** Whether a piece with a name begins a new call. Some servers repeat the name on every piece of one call. */
function startsAnother(draft: Draft, id: string, name: string, text: string): boolean {
  if (draft.name === '') return false;
  if (name !== draft.name || (id !== '' && draft.id !== '' && id !== draft.id)) return true;
  return id === '' && text.startsWith('{') && parseJson(draft.arguments) !== undefined;
}
