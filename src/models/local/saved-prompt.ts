import { randomUUID } from 'node:crypto';
import { chmod, rename, rm, stat } from 'node:fs/promises';
import type { LlamaContextSequence } from 'node-llama-cpp';

// Reading an agent's instructions and tools is most of a short task's time, and every `reach run` is a new process.
// So the model's state after them is kept beside its weights. It is only ever a shortcut: no failure here matters.

/** Brings back the state that was last saved for a model, if any. */
export async function restorePrompt(sequence: LlamaContextSequence, modelPath: string): Promise<void> {
  try {
    const [model, saved] = await Promise.all([stat(modelPath), stat(`${modelPath}.prompt`)]);
    // The risk is in a state from other weights, and these were there before it.
    if (saved.mtimeMs > model.mtimeMs) await sequence.loadStateFromFile(`${modelPath}.prompt`, { acceptRisk: true });
  } catch {
    await sequence.clearHistory();
  }
}

/** Saves what a model has read so far, in place of what was saved before. */
export async function savePrompt(sequence: LlamaContextSequence, modelPath: string): Promise<void> {
  const part = `${modelPath}.${randomUUID()}.part`;
  try {
    await sequence.saveStateToFile(part);
    await chmod(part, 0o600);
    await rename(part, `${modelPath}.prompt`);
  } catch {
    await rm(part, { force: true }).catch(() => {});
  }
}
