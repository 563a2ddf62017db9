import { ReachError } from '../../base/error.js';
import type { StoredEvent } from '../../journal/events.js';
import { readBytes } from '../../sandbox/files/disk.js';
import { findTask } from '../../task/watch.js';
import type { Actor } from '../request.js';
import type { Parts } from '../wiring/parts.js';

/** A big value that a task's journal refers to. An image is kept as its `data:` URL. */
export interface Artifact {
  id: string;
  kind: 'text' | 'json' | 'image' | 'prompt';
  /** The step that made it. */
  path: string;
}

/** `reach.artifacts`. Each is reached through a task, so whoever may see the task may see its artifacts. */
export class Artifacts {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async list(taskId: string, { user }: Actor = {}): Promise<Artifact[]> {
    await findTask(this.#parts.scheduler, taskId, user);
    const artifacts = (await this.#parts.store.journals.read(taskId)).flatMap(artifactsOf);
    return [...new Map(artifacts.map((artifact) => [artifact.id, artifact])).values()];
  }

  async get(taskId: string, id: string, actor: Actor = {}): Promise<Artifact & { content: string }> {
    const { owner } = await findTask(this.#parts.scheduler, taskId, actor.user);
    const artifact = (await this.list(taskId)).find((each) => each.id === id);
    const content = artifact && (await this.#parts.store.journals.artifact(owner, id));
    if (artifact && content !== undefined) return { ...artifact, content };
    const hint = "List the task's artifacts. One that has been erased is gone.";
    throw new ReachError({ code: 'artifact_not_found', message: `Task ${taskId} has no artifact ${id}.`, hint });
  }

  /** A file in the workspace where a task worked, as it is now. The rules are those of the file tools. */
  async file(taskId: string, path: string, { user }: Actor = {}): Promise<Uint8Array> {
    const { scheduler, files } = this.#parts;
    const { owner } = await findTask(scheduler, taskId, user);
    return readBytes(files.viewOf({ workspace: files.workspaceOf(owner) }).locate(path, 'read'));
  }
}

function artifactsOf(event: StoredEvent): Artifact[] {
  const { path } = event;
  if (event.type === 'epoch.opened') return [{ id: event.prompt, kind: 'prompt', path }];
  const images = ('images' in event ? (event.images ?? []) : []).flatMap(({ url }): Artifact[] => {
    const id = /^artifact:(\w+)$/.exec(url)?.[1];
    return id ? [{ id, kind: 'image', path }] : [];
  });
  const kept = event.type === 'tool.finished' && event.kept;
  return kept ? [{ id: kept.artifact, kind: kept.as, path }, ...images] : images;
}
