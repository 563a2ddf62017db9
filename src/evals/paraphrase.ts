import { z } from 'zod';
import { ReachError } from '../index.js';
import { type Adviser, consult } from './consult.js';
import { holds } from './match.js';
import { PARAPHRASER } from './prompts.js';

/** How many paraphrases a case gets. */
export const PARAPHRASES = { least: 5, usual: 6, most: 10 };

const ATTEMPTS = 3;

/** What a rewording must keep, or it asks for something else: addresses, file names and numbers. */
const LITERALS = /(?:\{\{site\}\}|https?:\/\/)[\w./?=&%:-]*[\w/]|[\w.@/-]+\.[a-z]\w+|\d+(?:\.\d+)?/gi;

const answer = z.object({ paraphrases: z.array(z.string()) });

/** Has a model reword a request. What it writes is model-labelled: nobody has checked that the meaning holds. */
export async function paraphrase(
  adviser: Adviser,
  request: string,
  count: number = PARAPHRASES.usual,
): Promise<{ model: string; inputs: string[] }> {
  const literals = request.match(LITERALS) ?? [];
  const wordings = new Map([[lettersOf(request), request]]);
  let model = '';
  for (let attempt = 0; attempt < ATTEMPTS && wordings.size <= count; attempt++) {
    const written = await consult(
      adviser,
      PARAPHRASER,
      answer,
      JSON.stringify({ request, count, taken: [...wordings.values()].slice(1) }),
    );
    model = written.model;
    for (const text of written.value.paraphrases) {
      const key = lettersOf(text);
      if (key !== '' && !wordings.has(key) && literals.every((literal) => holds(text, literal)))
        wordings.set(key, text.trim());
    }
  }

  const inputs = [...wordings.values()].slice(1, count + 1);
  if (inputs.length >= PARAPHRASES.least) return { model, inputs };
  const message = `${model} wrote only ${inputs.length} different wordings that keep the request's numbers, files and addresses.`;
  throw new ReachError({ code: 'too_few_paraphrases', message, hint: 'Use a stronger model, with --model.' });
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}
