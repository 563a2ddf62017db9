import { type Element, elementsOf, findAll, lineOf } from './tree.js';

const TYPESET = /(?:^|\s)(?:katex|katex-display|mwe-math-element)(?:\s|$)/;

/** Reduces each formula (MathML, KaTeX, MathJax) to a `<math>` element that holds just its TeX. */
export function simplifyMaths(root: Element): void {
  for (const element of findAll(root, isFormula)) {
    const { tag, attributes } = element;
    const math = tag === 'math' || tag === 'script' ? element : findAll(element, isMathML)[0];
    if (!math) continue;
    const display = attributes.type?.includes('mode=display') ? 'block' : math.attributes.display;
    element.children = [texOf(math)];
    element.attributes = { display };
    element.tag = 'math';
    element.breaksLine = false;
  }
}

function isMathML({ tag }: Element): boolean {
  return tag === 'math';
}

function isFormula({ tag, attributes }: Element): boolean {
  if (tag === 'script') return attributes.type?.startsWith('math/tex') ?? false;
  return tag === 'math' || tag === 'mjx-container' || (tag === 'span' && TYPESET.test(attributes.class ?? ''));
}

function texOf(math: Element): string {
  const [source] = findAll(math, ({ attributes }) => attributes.encoding === 'application/x-tex');
  return source ? lineOf(source) : (math.attributes.alttext ?? translate(math));
}

function translate(element: Element): string {
  if (element.tag.startsWith('annotation')) return '';
  const parts = elementsOf(element).map(translate);
  const [first, second, third] = parts;
  switch (element.tag) {
    case 'mfrac':
      return `\\frac{${first}}{${second}}`;
    case 'msqrt':
      return `\\sqrt{${parts.join('')}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'msup':
    case 'mover':
      return `${first}^{${second}}`;
    case 'msub':
    case 'munder':
      return `${first}_{${second}}`;
    case 'msubsup':
    case 'munderover':
      return `${first}_{${second}}^{${third}}`;
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    default:
      return parts.length > 0 ? parts.join('') : lineOf(element);
  }
}
