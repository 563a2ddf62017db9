import { basename } from 'node:path';
import { z } from 'zod';
import type { Artifact } from '../../index.js';
import { route } from '../route.js';
import { pageOf, whole } from '../schemas.js';

const artifact = z
  .object({ id: z.string(), kind: z.enum(['text', 'json', 'image', 'prompt']), path: z.string() })
  .meta({ id: 'Artifact' });

/** Whatever an artifact holds, a browser must never run it as a page of this site. */
function download({ kind, content }: Artifact & { content: string }): Response {
  const image = kind === 'image' ? /^data:(image\/[\w.+-]+);base64,/.exec(content) : null;
  const textType = kind === 'json' || kind === 'prompt' ? 'application/json' : 'text/plain; charset=utf-8';
  return new Response(image ? Buffer.from(content.slice(image[0].length), 'base64') : content, {
    headers: {
      'content-type': image?.[1] ?? textType,
      'content-security-policy': "sandbox; default-src 'none'",
      'content-disposition': 'inline',
      'x-content-type-options': 'nosniff',
    },
  });
}

/** The big values that a task's journal refers to. */
export const artifactRoutes = [
  route({
    method: 'get',
    path: '/v1/tasks/{id}/artifacts',
    operation: 'listArtifacts',
    summary: "List a task's long tool results, images and prompts",
    response: pageOf(artifact),
    handle: async ({ reach, caller, params }) => whole(await reach.artifacts.list(params.id, caller.actor)),
  }),
  route({
    method: 'get',
    path: '/v1/tasks/{id}/artifacts/{artifact}',
    operation: 'getArtifact',
    summary: "Get an artifact's content",
    produces: '*/*',
    handle: async ({ reach, caller, params }) =>
      download(await reach.artifacts.get(params.id, params.artifact, caller.actor)),
  }),
  route({
    method: 'get',
    path: '/v1/tasks/{id}/file',
    operation: 'getFile',
    summary: "Download a file from the task's workspace, such as a report that it wrote",
    query: z.object({ path: z.string().min(1).describe('Relative, as the file tools name it.') }),
    produces: 'application/octet-stream',
    handle: async ({ reach, caller, params, query }) => {
      const content = await reach.artifacts.file(params.id, query.path, caller.actor);
      const name = encodeURIComponent(basename(query.path).toWellFormed()).replaceAll("'", '%27');
      const disposition = `attachment; filename*=UTF-8''${name}`;
      return new Response(content, {
        headers: { 'content-type': 'application/octet-stream', 'content-disposition': disposition },
      });
    },
  }),
];
