// Runs inside a sandbox that has no network. It listens where the proxy variables point, and carries each
// connection to the runtime as one HTTP/2 stream over a pipe.
// `relay.js FD COMMAND…` uses that descriptor and runs the command; `relay.js` alone uses stdio.
import { spawn } from 'node:child_process';
import { connect } from 'node:http2';
import { createServer, Socket } from 'node:net';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { duplexOf, RELAY_PORT, splice } from './splice.js';

const [fd, command, ...args] = process.argv.slice(2);

function openChannel(): Duplex {
  return fd ? new Socket({ fd: Number(fd) }) : duplexOf(process.stdin, process.stdout);
}

function runCommand(name: string): void {
  const child = spawn(name, args, { stdio: 'inherit' });
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
  child.on('error', (error) => {
    console.error(`failed to execute ${name}: ${error.message}`);
    process.exit(127);
  });
}

const server = createServer({ allowHalfOpen: true }).listen(RELAY_PORT, '127.0.0.1', () => {
  // The session's first bytes tell the runtime that the relay is ready.
  const session = connect('http://runtime', { createConnection: openChannel });
  session.on('close', () => process.exit(1));
  server.on('connection', (socket) => splice(socket, session.request({ ':method': 'POST' })));
  if (command) runCommand(command);
});
