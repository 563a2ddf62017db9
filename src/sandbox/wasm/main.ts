// The entry of a script engine: in a worker thread, or on a raised tier as a program that speaks JSON Lines.
import { createInterface } from 'node:readline';
import { parentPort } from 'node:worker_threads';
import { startQuickJs } from './quickjs.js';

const memoryMb = Number(process.argv[2]);
const port = parentPort;

if (port) {
  port.on('message', await startQuickJs(memoryMb, (report) => port.postMessage(report)));
} else {
  const obey = await startQuickJs(memoryMb, (report) => console.log(JSON.stringify(report)));
  createInterface({ input: process.stdin }).on('line', (line) => obey(JSON.parse(line)));
}
