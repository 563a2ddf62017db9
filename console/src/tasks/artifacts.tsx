import type { Artifact, StoredEvent } from 'agent-reach';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Code } from '../ui/code.js';
import { Dialog } from '../ui/dialog.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { save } from './download.js';

type Item = Artifact | { kind: 'file'; id: string; path: string };

const KINDS = { file: 'File', text: 'Text', json: 'Data', image: 'Image', prompt: 'Prompt' } as const;

/** The files that a task wrote, and the big values that its journal refers to. */
export function Artifacts({ id, events }: { id: string; events: StoredEvent[] }): VNode {
  const list = useResource(() => api().get('/v1/tasks/{id}/artifacts', { params: { id } }), [], events.length);
  const [viewed, setViewed] = useState<Item>();
  const files = filesWritten(events);

  async function download(path: string): Promise<void> {
    const response = await api().get('/v1/tasks/{id}/file', { params: { id }, query: { path } });
    save(await response.blob(), path.replace(/^.*[/\\]/, ''));
  }

  const open = (item: Item): VNode =>
    item.kind === 'file' ? (
      <Action run={() => download(item.path)}>{t('Download')}</Action>
    ) : (
      <button type="button" onClick={() => setViewed(item)}>
        {t('Open')}
      </button>
    );

  if (files.length === 0 && list.data?.items.length === 0) {
    return (
      <Empty icon="book" title={t('No artifacts')}>
        {t('The files that a task writes, its long results and its images appear here.')}
      </Empty>
    );
  }
  return (
    <Loaded from={list}>
      {({ items }) => (
        <>
          <Table<Item>
            rows={[...files, ...items]}
            keyOf={(item) => item.id + item.path}
            columns={[
              [t('Kind'), ({ kind }) => t(KINDS[kind])],
              [t('Path'), ({ path }) => <span class="mono">{path}</span>, 'wide'],
              [t('Actions'), open, 'actions'],
            ]}
          />
          {viewed && (
            <Dialog title={viewed.path || t(KINDS[viewed.kind])} onClose={() => setViewed(undefined)}>
              <Content id={id} item={viewed} />
            </Dialog>
          )}
        </>
      )}
    </Loaded>
  );
}

/** A call that can write, and that answers with a path, has named the file that it wrote. */
function filesWritten(events: StoredEvent[]): Item[] {
  const writing = new Set<string>();
  const paths = new Set<string>();
  for (const event of events) {
    if (event.type === 'tool.started' && event.effect !== 'read') writing.add(event.path);
    if (event.type !== 'tool.finished' || !writing.has(event.path)) continue;
    const { path } = Object(event.data);
    if (typeof path === 'string') paths[event.name === 'delete_file' ? 'delete' : 'add'](path);
  }
  return [...paths].map((path) => ({ kind: 'file', id: path, path }));
}

function Content({ id, item }: { id: string; item: Item }): VNode {
  const content = useResource(async () => {
    const response = await api().get('/v1/tasks/{id}/artifacts/{artifact}', { params: { id, artifact: item.id } });
    const isImage = response.headers.get('content-type')?.startsWith('image/');
    return isImage ? { image: URL.createObjectURL(await response.blob()) } : { text: await response.text() };
  }, []);
  const image = content.data?.image;
  useEffect(() => () => URL.revokeObjectURL(image ?? ''), [image]);
  return (
    <Loaded from={content}>
      {({ text }) => (image ? <img src={image} alt={item.path} /> : <Code value={text} />)}
    </Loaded>
  );
}
