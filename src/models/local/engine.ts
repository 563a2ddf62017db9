import type { LlamaContextSequence, Token } from 'node-llama-cpp';
import { messageOf, ReachError } from '../../base/error.js';
import type { Message } from '../../journal/message.js';
import type { Prompt, Sampling } from '../model.js';
import type { ChatFormat } from './formats/chat-format.js';
import { graniteFormat, isGranite } from './formats/granite.js';
import { taggedFormat } from './formats/tagged.js';
import type { LocalRuntime } from './runtime.js';
import { restorePrompt, savePrompt } from './saved-prompt.js';

/** How many tokens of a prompt are read between checks for an abort. */
const READ_BATCH = 64;

/** Fewer tokens than this are quicker to read again than to save. */
const WORTH_SAVING = 128;

/** What to write, and how. */
interface Writing {
  sampling: Sampling;
  /** GBNF that the text must fit. */
  grammar: string | undefined;
  signal: AbortSignal;
}

/** A model in memory, with the tokens that it has evaluated so far. It does one thing at a time. */
export class Engine {
  readonly format: ChatFormat;
  readonly #runtime: LocalRuntime;
  readonly #sequence: LlamaContextSequence;
  readonly #modelPath: string;
  #hasSaved = false;

  private constructor(runtime: LocalRuntime, sequence: LlamaContextSequence, modelPath: string) {
    this.#runtime = runtime;
    this.#sequence = sequence;
    this.#modelPath = modelPath;
    const template = sequence.model.fileInfo.metadata.tokenizer.chat_template ?? '';
    this.format = isGranite(template) ? graniteFormat(runtime) : taggedFormat(runtime, sequence.model, template);
  }

  static async load(runtime: LocalRuntime, modelPath: string, contextWindow: number): Promise<Engine> {
    try {
      const model = await runtime.llama.loadModel({ modelPath });
      const context = await model.createContext({ contextSize: Math.min(contextWindow, model.trainContextSize) });
      const sequence = context.getSequence();
      await restorePrompt(sequence, modelPath);
      return new Engine(runtime, sequence, modelPath);
    } catch (error) {
      const message = `Could not load ${modelPath}: ${messageOf(error)}`;
      const hint = 'Free some memory or choose a smaller model. If the file is damaged, delete it to fetch it again.';
      throw new ReachError({ code: 'local_runtime_failed', message, hint }, { cause: error });
    }
  }

  /** How many tokens fit, prompt and reply together. */
  get capacity(): number {
    return this.#sequence.contextSize;
  }

  /** A conversation and the opening of the next reply, as the model reads them. */
  tokenise(prompt: Prompt, messages: readonly Message[], opening: string = ''): Token[] {
    return this.format.write(prompt, messages, opening).tokenize(this.#sequence.model.tokenizer);
  }

  /**
   * Evaluates all of a prompt but its last token, and tells how many tokens were still there from earlier calls.
   * The first `fixed` tokens are those that the next process is likely to start with too.
   */
  async read(prompt: Token[], signal: AbortSignal, fixed = 0): Promise<number> {
    const wanted = prompt.slice(0, -1);
    await this.#sequence.adaptStateToTokens(wanted, false);
    const kept = this.#sequence.nextTokenIndex;
    if (!this.#hasSaved && fixed - kept >= WORTH_SAVING) {
      await this.#evaluate(wanted.slice(0, fixed), signal);
      await savePrompt(this.#sequence, this.#modelPath);
      this.#hasSaved = true;
    }
    await this.#evaluate(wanted, signal);
    return kept;
  }

  /** Continues a prompt that was just read. Yields once a token, with no text while a character is incomplete. */
  async *write(prompt: Token[], { sampling, grammar, signal }: Writing): AsyncGenerator<string> {
    const { llama, library } = this.#runtime;
    const { model } = this.#sequence;
    const rules = grammar && (await llama.createGrammar({ grammar }));
    const tokens = this.#sequence.evaluate(prompt.slice(-1), {
      temperature: sampling.temperature,
      seed: sampling.seed,
      grammarEvaluationState: rules ? new library.LlamaGrammarEvaluationState({ model, grammar: rules }) : undefined,
    });

    let before: Token[] = [];
    let pending: Token[] = [];
    for await (const token of tokens) {
      signal.throwIfAborted();
      pending.push(token);
      // The tag that begins a call may be one of the model's special tokens.
      const text = model.detokenize(pending, true, before);
      const incomplete = text.endsWith('\uFFFD');
      if (!incomplete) [before, pending] = [pending, []];
      yield incomplete ? '' : text;
    }
  }

  async #evaluate(tokens: Token[], signal: AbortSignal): Promise<void> {
    for (let start = this.#sequence.nextTokenIndex; start < tokens.length; start += READ_BATCH) {
      signal.throwIfAborted();
      await this.#sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + READ_BATCH));
    }
  }
}
