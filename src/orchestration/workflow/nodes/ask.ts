import { z } from 'zod';
import { askQuestion } from '../../../task/ask.js';
import { defineKind, onward } from '../node.js';
import { template } from '../template.js';

const schema = z.strictObject({ kind: z.literal('ask'), question: template, ...onward });

/** Puts a question to a person. Its value is their answer. */
export const ask = defineKind(schema, {
  run: async ({ question }, { run, text }) => ({ value: await askQuestion(run.branch('question'), text(question)) }),
});
