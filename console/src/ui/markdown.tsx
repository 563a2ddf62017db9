import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../text.js';
import { Code } from './code.js';

/** Longer text is shown as it is: no reply is this long, and parsing it would hold up the page. */
const MOST_CHARS = 100_000;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: '\u00a0' };

/** Markdown as elements, never as markup: HTML in it stays text, and an image is only a link. */
export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => parsed(text) ?? <Code value={text} />, [text]);
  return <div class="markdown">{content}</div>;
}

function parsed(text: string): ComponentChildren {
  if (text.length > MOST_CHARS) return undefined;
  try {
    return all(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Nested more deeply than the stack allows.
    return undefined;
  }
}

function all(tokens: Token[]): ComponentChildren {
  return tokens.map((token) => one(token as MarkedToken));
}

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return h(`h${Math.min(token.depth + 1, 6)}`, {}, all(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, {}, all(token.tokens));
    case 'br':
    case 'hr':
      return h(token.type, {});
    case 'code':
      return <Code value={token.text} />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>;
    case 'list_item':
      return <li>{all(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'link':
      return link(token.href, all(token.tokens));
    case 'image':
      return link(token.href, t('Image: {name}', { name: token.text || token.href }));
    case 'text':
      return token.tokens ? all(token.tokens) : unescaped(token.text);
    case 'escape':
      return token.text;
    case 'html':
      return token.block ? <p class="verbatim">{token.raw}</p> : token.raw;
  }
}

function link(target: string, content: ComponentChildren): ComponentChildren {
  if (!SAFE_LINK.test(target)) return content;
  return (
    <a href={target} title={target} target="_blank" rel="noopener noreferrer">
      {content}
    </a>
  );
}

function table({ header, rows }: Tokens.Table): VNode {
  const line = (cells: Tokens.TableCell[]): VNode => (
    <tr>{cells.map((cell) => h(cell.header ? 'th' : 'td', { style: { textAlign: cell.align } }, all(cell.tokens)))}</tr>
  );
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>{line(header)}</thead>
        <tbody>{rows.map(line)}</tbody>
      </table>
    </div>
  );
}

function unescaped(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (entity, name) => ENTITIES[name] ?? entity);
}
