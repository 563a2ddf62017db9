import type { Signals } from '../../store/postgres/signals.js';
import type { Scheduler } from '../scheduler.js';

/** Escaped as JSON, this many characters still fit one signal. */
const LONGEST_FRAGMENT = 1000;

/** Sends other nodes the text of the tasks that run here, but only of those that someone there is watching. */
export function relayText(scheduler: Scheduler, signals: Signals): void {
  signals.on<string>('watched', (task) => {
    const feed = scheduler.held(task)?.execution.journal.feed;
    if (!feed) return;
    feed.onText = (path, start, text): void => {
      for (let at = 0; at < text.length; at += LONGEST_FRAGMENT) {
        signals.send(`text ${task}`, { path, offset: start + at, text: text.slice(at, at + LONGEST_FRAGMENT) });
      }
    };
    // The newcomer needs all that has been said so far.
    for (const [path, text] of feed.partial) feed.onText(path, 0, text);
  });
}
