// Runs one task that reads a file, through the library and then the CLI. check-install.js copies it into a project.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { createRuntime } from 'agent-reach';
import { call, scriptedServer } from 'agent-reach/testing';

const input = 'When is the meeting?';
mkdirSync('workspace');
writeFileSync('workspace/notes.txt', 'The meeting is on Thursday.');

const server = await scriptedServer([call('read_file', { path: 'notes.txt' }), ({ messages }) => messages.at(-1).text]);
const config = { providers: { scripted: { baseUrl: server.baseUrl } }, model: 'scripted/model' };

const reach = await createRuntime(config);
assert.match((await reach.run({ input })).output, /Thursday/);
await reach.close();

writeFileSync('reach.yaml', JSON.stringify(config));
const { stdout } = await promisify(execFile)('node_modules/.bin/reach', ['run', input]);
assert.match(stdout, /Thursday/);
await server.close();
