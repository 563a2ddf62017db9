// For runtimes that a test cannot open again, such as an eval's or a child program's. Import this, or give it to
// `node --import`: each runtime then replays its store as it closes, and `close` rejects if a task differs.
import { Runtime } from '#internal/runtime/runtime.js';
import { assertStoreReplays } from './replay-tasks.js';

const { close } = Runtime.prototype;
const checked = new WeakSet();

Runtime.prototype.close = async function (how) {
  const isFirst = !checked.has(this);
  checked.add(this);
  try {
    if (isFirst) await assertStoreReplays([(work) => work(this)]);
  } finally {
    await close.call(this, how);
  }
};
