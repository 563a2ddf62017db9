import { isJsonObject, parseJson } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import { taints } from '../journal/folds.js';
import { threadEvents } from '../task/earlier-journals.js';
import type { Run } from '../task/run.js';
import type { Evidence } from './authorise.js';
import { leavesOf } from './leaves.js';
import { decoded, type Sought, Source, soughtUrl, soughtValue } from './mention.js';
import { isTainted } from './taint.js';

type Started = StoredEvent<'tool.started'>;
type Finished = StoredEvent<'tool.finished'>;

/** What the operator has said of an agent. */
export interface Standing {
  instructions: string;
  trustsHost(url: string): boolean;
}

const MODEL_CALL = /\/call\/\d+(\/fallback)?$/;
const sources = new WeakMap<StoredEvent, Source>();

/** Where the parts of a call came from, by the journals of its task and thread. */
export class Provenance implements Evidence {
  readonly #run: Run;
  readonly trustsHost: Standing['trustsHost'];
  readonly #instructions: string;

  constructor(run: Run, { instructions, trustsHost }: Standing) {
    this.#run = run;
    this.#instructions = instructions;
    this.trustsHost = trustsHost;
  }

  /** A model cannot have been swayed by what arrived after it wrote the call, such as a neighbouring call's result. */
  isTainted(): Promise<boolean> {
    const { path, execution } = this.#run;
    const written = execution.journal
      .at(path.replace(MODEL_CALL, '/model'))
      ?.find(({ type }) => type === 'model.finished');
    return isTainted(this.#run, written?.seq);
  }

  /** Asking again for a URL that was let through tells its host nothing new. */
  async knowsUrl(url: string): Promise<boolean> {
    const requested = (event: StoredEvent): boolean => event.type === 'tool.started' && event.url === url;
    return (await this.#events()).some(requested) || this.#knows(soughtUrl(url), () => true);
  }

  knowsValue(value: string): Promise<boolean> {
    return this.#knows(soughtValue(value), ({ untrusted }) => !untrusted);
  }

  async #events(): Promise<StoredEvent[]> {
    return [...(await threadEvents(this.#run)), ...this.#run.events];
  }

  async #knows(sought: Sought, counts: (result: Finished) => boolean): Promise<boolean> {
    const run = this.#run;
    const events = await this.#events();
    if (sought.standsIn(new Source([this.#instructions, ...events.flatMap(userWords)].join('\n')))) return true;
    if (await this.#cameFirstIn(events, sought, counts)) return true;
    const profile = await run.execution.store.profiles.get(run.task.speaker ?? run.task.user);
    return sought.standsIn(new Source(leavesOf(profile).join('\n')));
  }

  /** Whether a result had it before a model wrote it. Once a model has, any later result may be an echo. */
  async #cameFirstIn(events: StoredEvent[], sought: Sought, counts: (result: Finished) => boolean): Promise<boolean> {
    const starts = new Map<string, { started: Started; tainted: boolean }>();
    let tainted = false;
    for (const event of events) {
      tainted ||= taints(event);
      if (event.type === 'tool.started') {
        if (sought.standsIn(sources.getOrInsertComputed(event, () => writtenIn(event)))) return false;
        starts.set(event.path, { started: event, tainted });
      }
      if (event.type !== 'tool.finished' || event.status !== 'ok' || event.echo || !counts(event)) continue;
      const call = starts.get(event.path);
      if (!sources.has(event)) sources.set(event, await sourceOf(this.#run, event, call?.started.url));
      if (!sought.standsIn(sources.get(event) as Source)) continue;
      // A hijacked model may have had the result put together from pieces that it sent.
      if (!call?.tainted || !sought.isBuiltFrom(sentBy(call.started), call.started.url)) return true;
    }
    return false;
  }
}

/** The texts that a model put into a call. Of the URL that it requests, only the parts that a site may show again. */
function sentBy({ args, url }: Started): string[] {
  const { pathname = '', searchParams = [] } = URL.parse(url ?? '') ?? {};
  const texts = [
    ...leavesOf(args).filter((text) => text !== url),
    pathname,
    ...[...searchParams].map(([, value]) => value),
  ];
  return [...new Set([...texts, ...texts.map(decoded)])];
}

/** The same as one text, with the keys of its objects, and also in lower case, as a search may repeat it. */
function writtenIn(started: Started): Source {
  const withKeys = JSON.stringify(started.args, (_, value) => (value === started.url ? '' : value));
  const text = [...sentBy(started), withKeys].join('\n');
  return new Source(`${text}\n${text.toLowerCase()}`);
}

function userWords(event: StoredEvent): string[] {
  if (event.type === 'task.submitted') return [event.input, ...leavesOf(event.call?.args)];
  return event.type === 'question.answered' || event.type === 'trust.added' ? [event.text] : [];
}

/** All the text of a result. Its links start from the URL that was requested or, after redirects, the one it states. */
async function sourceOf(run: Run, { data, text, kept, artifacts = [] }: Finished, requested?: string): Promise<Source> {
  const stored = kept && (await run.artifact(kept.artifact));
  const whole = kept?.as === 'json' ? parseJson(stored ?? '') : (stored ?? data);
  const others = await Promise.all(artifacts.map((id) => run.artifact(id)));
  const stated = isJsonObject(whole) && typeof whole.url === 'string' ? whole.url : requested;
  return new Source(leavesOf([text, whole, others]).join('\n'), requested && stated);
}
