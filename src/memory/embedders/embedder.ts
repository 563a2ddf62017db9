/** Turns texts into vectors that lie close together when the texts mean much the same. */
export interface Embedder {
  /** Names the model. Vectors are compared only with others of the same id, and a new id re-indexes. */
  readonly id: string;
  /** The cosine from which a text is clearly about the query. It differs by model; 0.5 unless stated. */
  readonly relatedFrom?: number | undefined;
  /** False while the model has yet to be downloaded. A task does not wait for that. */
  readonly ready?: boolean;
  /** One vector for each text, in order and all of one length. Rejects once the signal aborts. */
  embed(texts: string[], signal: AbortSignal): Promise<ArrayLike<number>[]>;
  /** Called when the runtime closes. */
  close?(): Promise<void>;
}
