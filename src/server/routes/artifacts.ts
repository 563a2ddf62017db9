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
];
