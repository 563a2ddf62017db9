import { isJsonObject, parseJson } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import { taints } from '../journal/folds.js';
import type { Run } from '../task/run.js';
import type { Evidence } from './authorise.js';
import { leavesOf } from './leaves.js';
import { decoded, type Sought, soughtUrl, soughtValue } from './mention.js';
import { isTainted } from './taint.js';
import { threadEvents } from './thread-events.js';

type Started = StoredEvent<'tool.started'>;
type Finished = StoredEvent<'tool.finished'>;

/** All the text of a result, and the URL that it says it came from after redirects. */
interface Content {
  text: string;
  url?: string;
}

/** What the operator has said of an agent. */
export interface Standing {
  instructions: string;
  trustsHost(url: string): boolean;
}

const MODEL_CALL = /\/call\/\d+(\/fallback)?$/;
const contents = new WeakMap<Finished, Content>();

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
    if ([this.#instructions, ...events.flatMap(userWords)].some((text) => sought.standsIn(text))) return true;
    if (await this.#cameFirstIn(events, sought, counts)) return true;
    return leavesOf(await run.execution.store.profiles.get(run.task.speaker ?? run.task.user)).some((text) =>
      sought.standsIn(text),
    );
  }

  /** Whether a result had it before a model wrote it. Once a model has, any later result may be an echo. */
  async #cameFirstIn(events: StoredEvent[], sought: Sought, counts: (result: Finished) => boolean): Promise<boolean> {
    const starts = new Map<string, Started>();
    /** The calls that a hijacked model may have made, and whose result is built from what it sent. */
    const echoes = new Set<string>();
    let tainted = false;
    for (const event of events) {
      tainted ||= taints(event);
      if (event.type === 'tool.started') {
        const sent = sentBy(event);
        if (sent.some((text) => sought.standsIn(text))) return false;
        starts.set(event.path, event);
        if (tainted && sought.isBuiltFrom(sent, event.url)) echoes.add(event.path);
        else echoes.delete(event.path);
      }
      if (event.type !== 'tool.finished' || event.status !== 'ok' || event.echo) continue;
      if (echoes.has(event.path) || !counts(event)) continue;
      const url = starts.get(event.path)?.url;
      const content = contents.get(event) ?? (await contentOf(this.#run, event));
      contents.set(event, content);
      if (sought.standsIn(content.text, url && (content.url ?? url))) return true;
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

function userWords(event: StoredEvent): string[] {
  if (event.type === 'task.submitted') return [event.input, ...leavesOf(event.call?.args)];
  return event.type === 'question.answered' || event.type === 'trust.added' ? [event.text] : [];
}

async function contentOf(run: Run, { data, text, kept, artifacts = [] }: Finished): Promise<Content> {
  const stored = kept && (await run.artifact(kept.artifact));
  const whole = kept?.as === 'json' ? parseJson(stored ?? '') : (stored ?? data);
  const others = await Promise.all(artifacts.map((id) => run.artifact(id)));
  const url = isJsonObject(whole) && typeof whole.url === 'string' ? whole.url : undefined;
  return { text: leavesOf([text, whole, others]).join('\n'), url };
}
