import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';

interface Args {
  prompt: string;
  size: string;
}

interface Context {
  secrets: { IMAGE_API_KEY: string };
  env: { BASE_URL: string; MODEL: string };
}

export default async function generate(
  args: Args,
  { secrets, env }: Context,
): Promise<{ path: string; bytes: number }> {
  const response = await fetch(`${env.BASE_URL}/images/generations`, {
    method: 'POST',
    headers: { authorization: `Bearer ${secrets.IMAGE_API_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({ model: env.MODEL, prompt: args.prompt, size: args.size }),
  });
  if (!response.ok) throw new Error(`The endpoint answered ${response.status}: ${await response.text()}`);
  const { data } = (await response.json()) as { data?: { b64_json?: string }[] };
  if (!data?.[0]?.b64_json) throw new Error('The endpoint gave no b64_json. It may need `response_format`.');

  // Named by its content, so that it never replaces another.
  const picture = Buffer.from(data[0].b64_json, 'base64');
  const path = `images/${createHash('sha256').update(picture).digest('hex').slice(0, 12)}.png`;
  await mkdir('images', { recursive: true });
  await writeFile(path, picture);
  return { path, bytes: picture.length };
}
