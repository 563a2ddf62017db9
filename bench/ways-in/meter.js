// Loaded into a process of the product. It tells the parent the CPU used so far when asked, and on fd 3 at its exit.
import { writeSync } from 'node:fs';

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

if (process.send) {
  process.on('message', () => process.send(cpuMs()));
  // A server must not outlive a benchmark that has failed.
  process.on('disconnect', () => process.emit('SIGTERM'));
} else {
  process.on('exit', () => writeSync(3, String(cpuMs())));
}
