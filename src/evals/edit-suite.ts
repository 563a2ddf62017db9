import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Document, isMap, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import { parse } from '../config/parse.js';
import { decodeText } from '../documents/decode.js';
import { ReachError } from '../index.js';
import { BUNDLED, loadSuite } from './load-suite.js';
import { suiteSchema, type WrittenCase } from './suite.js';

/** Adds a case to a suite's file, which is made if need be. `agent` is the one that the case is for. */
export async function addCase(file: string, written: WrittenCase, agent: string): Promise<void> {
  parse(suiteSchema, { cases: [written] }, 'the new case', 'invalid_request');
  const suite = existsSync(file) ? await loadSuite(file) : undefined;
  if (suite?.cases.some(({ id }) => id === written.id)) {
    throw refusal(`${file} already has a case "${written.id}".`, 'Give another with --id.');
  }
  if (suite?.agent !== undefined && suite.agent !== agent) {
    throw refusal(
      `${file} is for the agent "${suite.agent}", and the task was run by "${agent}".`,
      'Name another suite.',
    );
  }
  await edit(file, new Document({ agent, cases: [] }), (cases, document) => cases.add(document.createNode(written)));
}

/** Gives a case of a suite's file these paraphrases, in place of any that it has. */
export async function setParaphrases(file: string, id: string, paraphrases: WrittenCase['paraphrases']): Promise<void> {
  await edit(file, new Document(), (cases, document) => {
    const found = cases.items.find((item) => isMap(item) && item.get('id') === id) as YAMLMap;
    found.set('paraphrases', document.createNode(paraphrases));
  });
}

/** Keeps the file's comments, and replaces it whole or not at all. */
async function edit(
  file: string,
  empty: Document,
  change: (cases: YAMLSeq, document: Document) => void,
): Promise<void> {
  if (file === BUNDLED)
    throw refusal(
      'The bundled suite cannot be changed.',
      'Copy evals/bundled.yaml from the package, and name the copy.',
    );
  const target = existsSync(file) ? await realpath(file) : file;
  const text = existsSync(target) ? decodeText(await readFile(target)) : undefined;
  const document: Document = text === undefined ? empty : parseDocument(text.replace(/\r\n?/g, '\n'), { merge: true });
  const cases = document.get('cases');
  if (!isSeq(cases)) throw refusal(`The cases of ${file} are not a plain list.`, 'Write them under `cases`.');
  change(cases, document);

  const changed = document.toString({ lineWidth: 0 }).replaceAll('\n', text?.includes('\r\n') ? '\r\n' : '\n');
  await mkdir(dirname(target), { recursive: true });
  await writeFile(`${target}.part`, changed, { mode: text === undefined ? undefined : (await stat(target)).mode });
  await rename(`${target}.part`, target);
}

function refusal(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_request', message, hint });
}
