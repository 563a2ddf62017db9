/** How far a slow, one-time preparation has got: installing the local runtime, or fetching or converting a model. */
export interface Progress {
  /** What is going on, as a sentence without its full stop. It stays the same throughout one piece of work. */
  label: string;
  /** Bytes done and bytes in all, where the work can be measured. It is over when they are equal. */
  bytes?: { done: number; total: number };
}

/** What every slow preparation takes. */
export interface Preparing {
  onProgress?: ((progress: Progress) => void) | undefined;
  signal?: AbortSignal | undefined;
}
