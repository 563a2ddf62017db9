// Runs a scenario and SIGKILLs itself with exactly `stored` events in the journal.
// `early`: the moment that they are committed. `late`: as the next is about to be, so all its work has been done.
import { LiveJournal } from '#internal/task/live-journal.js';
import { openScenario, seeThrough } from './crash-scenario.js';

const [url, folder, count, when] = process.argv.slice(2);
const kept = Number(count);
const fatalSeq = when === 'early' ? kept : kept + 1;

const { take, stored } = LiveJournal.prototype;
let dying = false;
LiveJournal.prototype.take = function () {
  const batch = take.call(this);
  dying = batch.entries.some(({ event }) => event.seq === fatalSeq);
  return { ...batch, entries: batch.entries.filter(({ event }) => event.seq <= kept) };
};
LiveJournal.prototype.stored = function (result) {
  if (dying) process.kill(process.pid, 'SIGKILL');
  stored.call(this, result);
};

const { reach, request } = await openScenario(url, folder);
await seeThrough(reach, (await reach.submit(request)).id, folder);
await reach.close();
