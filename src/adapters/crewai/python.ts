/** A call such as `Task(…)` in Python source. */
export interface Call {
  /** The variable that it is assigned to, or else the function that it stands in. */
  owner: string;
  /** The source of each keyword argument. */
  keywords: Map<string, string>;
  source: string;
}

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;

/** Finds the calls of a class by reading the text. Nothing is run, so only what is written out can be known. */
export function callsOf(python: string, className: string): Call[] {
  const code = python.replace(new RegExp(`(${STRING})|#.*`, 'g'), '$1');
  const pattern = new RegExp(`${STRING}|\\bdef (\\w+)|(?:\\b(\\w+) *= *)?\\b(${className})\\(`, 'g');
  const calls: Call[] = [];
  let within = '';
  for (const { 0: whole, 1: defined, 2: variable, 3: called, index } of code.matchAll(pattern)) {
    within = defined ?? within;
    if (!called) continue;
    const args = itemsOf(code.slice(index + whole.length));
    const pairs = args.map((arg) => /^(\w+)\s*=\s*(.*)$/s.exec(arg)).filter((pair) => pair !== null);
    const keywords = new Map(pairs.map(([, key = '', value = '']) => [key, value]));
    const isReturned = variable && new RegExp(`\\breturn ${variable}\\b`).test(code);
    calls.push({
      owner: variable && !isReturned ? variable : within,
      keywords,
      source: `${called}(${args.join(', ')})`,
    });
  }
  return calls;
}

/** The value of a plain constant, or undefined. */
export function constantOf(source: string): unknown {
  if (source === 'True' || source === 'False') return source === 'True';
  if (/^\d+$/.test(source)) return Number(source);
  return /^(["'])([^"'\\]*)\1$/.exec(source)?.[2];
}

/** The name in `self.writer()`, `SerperDevTool(n=3)` or `Process.sequential`. */
export function nameOf(source: string): string {
  return (/^[\w.]*/.exec(source)?.[0] ?? '').split('.').at(-1) || source;
}

/** The items of a list that is written out, or else the one expression. */
export function listOf(source: string): string[] {
  return source.startsWith('[') ? itemsOf(source.slice(1)) : [source];
}

/** What stands between the commas, up to the bracket that closes the text's list. */
function itemsOf(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let from = 0;
  for (const { 0: mark, index } of text.matchAll(new RegExp(`${STRING}|[()[\\]{},]`, 'g'))) {
    if ('([{'.includes(mark)) depth++;
    if (')]}'.includes(mark)) depth--;
    if (depth > 0 || (depth === 0 && mark !== ',')) continue;
    items.push(text.slice(from, index).trim());
    from = index + 1;
    if (depth < 0) break;
  }
  return items.filter(Boolean);
}
