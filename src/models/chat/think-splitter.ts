const OPEN = '<think>';
const CLOSE = '</think>';

/** Separates reasoning that a model writes at the start of its content, in `<think>` tags, from its answer. */
export class ThinkSplitter {
  reasoning = '';
  /** Whether the content is taken to begin inside the tags, because the chat template opened them. */
  startsInReasoning: boolean;
  #state: 'start' | 'reasoning' | 'gap' | 'answer' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';
  #leadingSpace = '';

  constructor(startsInReasoning: boolean) {
    this.startsInReasoning = startsInReasoning;
  }

  /** Takes the next piece of content, and gives the part of the answer that is now certain. */
  push(piece: string): string {
    switch (this.#state) {
      case 'answer':
        return piece;
      case 'start':
        return this.#atStart(piece);
      case 'reasoning':
        return this.#inReasoning(piece);
      case 'gap': {
        const answer = piece.trimStart();
        if (answer) this.#state = 'answer';
        return answer;
      }
    }
  }

  /** Gives what was held back, now that no more will come. */
  end(): string {
    if (this.#state === 'start' && !this.startsInReasoning) return this.#leadingSpace + this.#held;
    this.reasoning += this.#held;
    return '';
  }

  #atStart(piece: string): string {
    const text = this.#held ? this.#held + piece : piece.trimStart();
    if (!this.#held) this.#leadingSpace += piece.slice(0, piece.length - text.length);
    this.#held = text.length < OPEN.length && OPEN.startsWith(text) ? text : '';
    if (this.#held || !text) return '';

    const opens = text.startsWith(OPEN);
    this.#state = opens || this.startsInReasoning ? 'reasoning' : 'answer';
    return this.push(opens ? text.slice(OPEN.length) : this.#leadingSpace + text);
  }

  #inReasoning(piece: string): string {
    const text = this.#held + piece;
    const close = text.indexOf(CLOSE);
    const certain = close >= 0 ? close : Math.max(0, text.length - CLOSE.length + 1);
    this.reasoning += text.slice(0, certain);
    this.#held = close >= 0 ? '' : text.slice(certain);
    if (close < 0) return '';
    this.#state = 'gap';
    return this.push(text.slice(close + CLOSE.length));
  }
}
