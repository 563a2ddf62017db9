import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';
import { returningFinalValue } from './final-value.js';
import { PRELUDE } from './prelude.js';
import type { Allowance, Order, Report } from './protocol.js';

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => Memory };

interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

const PAGES_PER_MB = 16;
const INITIAL_MB = 16;
/** WASM memory never shrinks, so an engine that grew beyond this is not kept. */
const KEEP_BYTES = 32 * 2 ** 20;
const STACK_BYTES = 256 * 1024;
/** Counted for each logged line, so that a flood of empty ones also ends. */
const LINE_COST = 32;

/** Starts QuickJS and gives the function that takes its orders. It takes over this thread's `Date.now`. */
export async function startQuickJs(
  memoryMb: number,
  report: (report: Report) => void,
): Promise<(order: Order) => void> {
  // QuickJS's own memory limit misses most allocations; the size of the WASM memory misses none.
  const memory = new WebAssembly.Memory({ initial: INITIAL_MB * PAGES_PER_MB, maximum: memoryMb * PAGES_PER_MB });
  const grow = memory.grow.bind(memory);
  let isFull = false;
  memory.grow = (pages): number => {
    isFull = true;
    const before = grow(pages);
    isFull = false;
    return before;
  };
  const variant = (await import('@jitl/quickjs-wasmfile-release-sync')).default as unknown as QuickJSSyncVariant;
  const options = { wasmMemory: memory, emscriptenModule: { printErr: (): void => {} } } as never;
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, options));

  // Without memory even the error cannot be built, so whatever fails then has failed for that reason.
  const relay = (sent: Report): void =>
    report(isFull && sent.type === 'throw' ? { type: 'limit', limit: 'scriptMemoryMb' } : sent);
  let realm: Realm | undefined;
  report({ type: 'ready' });

  return (order): void => {
    let isClean = false;
    try {
      if (order.type === 'start') realm = new Realm(quickjs, order, relay);
      else realm?.deliver(order.json);
      isClean = realm?.disposeIfOver() ?? false;
    } catch (error) {
      relay({ type: 'throw', text: JSON.stringify(String(error)) });
    }
    report({ type: 'idle', reusable: isClean && !isFull && memory.buffer.byteLength <= KEEP_BYTES });
  };
}

/** One script's own QuickJS runtime. It shares no object with any other. */
class Realm {
  readonly #vm: QuickJSContext;
  readonly #prelude: QuickJSHandle;
  readonly #report: (report: Report) => void;
  readonly #left: Allowance;
  #isOver = false;

  constructor(quickjs: QuickJSWASMModule, start: Order & { type: 'start' }, report: (report: Report) => void) {
    // QuickJS reads its clock from here.
    Date.now = (): number => start.now;
    this.#report = report;
    this.#left = start.allowance;
    const vm = quickjs.newContext();
    this.#vm = vm;
    vm.runtime.setMaxStackSize(STACK_BYTES);

    const send = vm.newFunction('send', (...words) => this.#receive(words.map((word) => vm.getString(word))));
    const seed = vm.newNumber(start.seed);
    const setUp = vm.evalCode(PRELUDE, 'prelude', { type: 'global' }).unwrap();
    this.#prelude = vm.callFunction(setUp, vm.undefined, send, seed).unwrap();
    for (const handle of [send, seed, setUp]) handle.dispose();

    const script = compile(vm, start.code);
    if (script.error) this.#enter('fail', script.error);
    else this.#enter('start', script.value);
  }

  deliver(json: string): void {
    this.#enter('deliver', this.#vm.newString(json));
  }

  /** Whether the script is over and has left nothing behind. QuickJS aborts on finding a leak. */
  disposeIfOver(): boolean {
    if (!this.#isOver) return false;
    try {
      this.#prelude.dispose();
      this.#vm.dispose();
      return true;
    } catch {
      return false;
    }
  }

  /** Calls the prelude, then runs the script until it has nothing left to do. */
  #enter(method: string, argument: QuickJSHandle): void {
    this.#vm.callMethod(this.#prelude, method, [argument]).unwrap().dispose();
    argument.dispose();
    this.#vm.runtime.executePendingJobs().unwrap();
  }

  #receive([type, text = '', name = '']: string[]): void {
    if (type === 'call') {
      const fits = this.#spend('calls', 1) && this.#spend('scriptMemoryMb', text.length + name.length);
      if (fits) this.#report({ type, name, json: text });
    } else if (this.#spend('outputMb', text.length + LINE_COST)) {
      this.#isOver ||= type !== 'log';
      this.#report({ type: type as 'log' | 'return' | 'throw', text });
    }
  }

  /** The runtime ends this engine once it hears of a limit, and must not be flooded until then. */
  #spend(limit: keyof Allowance, amount: number): boolean {
    if (Object.values(this.#left).some((left) => left < 0)) return false;
    this.#left[limit] -= amount;
    if (this.#left[limit] < 0) this.#report({ type: 'limit', limit });
    return this.#left[limit] >= 0;
  }
}

/** Models often leave out `return`. The whole is tried as an expression first, or `{ a: 1 }` would be a block. */
function compile(vm: QuickJSContext, code: string): ReturnType<QuickJSContext['evalCode']> {
  const asFunction = (body: string): ReturnType<typeof compile> =>
    vm.evalCode(`(async function () {${body}\n})`, 'script', { type: 'global' });
  const expression = asFunction(`return (${code.trimEnd().replace(/;$/, '')}\n)`);
  if (!expression.error) return expression;
  expression.dispose();
  return asFunction(returningFinalValue(code));
}
