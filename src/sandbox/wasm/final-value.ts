import { parse } from 'acorn';

/** A function's body, changed to return its last statement if that is an expression. Every line keeps its number. */
export function returningFinalValue(body: string): string {
  try {
    const options = {
      ecmaVersion: 'latest',
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
    } as const;
    const last = parse(body, options).body.findLast(({ type }) => type !== 'EmptyStatement');
    return last?.type === 'ExpressionStatement' ? `${body.slice(0, last.start)}return ${body.slice(last.start)}` : body;
  } catch {
    // QuickJS reports the syntax error.
    return body;
  }
}
