import { html, raw } from 'hono/html';
import type { Interval } from '../results.js';
import { fileText, type Markup } from './markup.js';
import { percent } from './wording.js';

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --faint: #8882; --good: #1a8a55; --bad: #d1403a; --mark: #3b6fd4; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: 0; } h2 { font-size: 1.1rem; margin-top: 2rem; }
small, .about { opacity: .7; } .good { color: var(--good); } .bad { color: var(--bad); }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(10rem, 1fr)); gap: .6rem; }
.tiles div { border: 1px solid var(--line); border-radius: 6px; padding: .5rem .7rem; }
.tiles b { display: block; font-size: 1.4rem; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(19rem, 1fr)); gap: 0 3rem; align-items: start; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--faint); }
td:has(svg) { width: 40%; } svg { display: block; width: 100%; height: 14px; overflow: visible; }
.track { fill: var(--faint); } .bar { fill: var(--mark); } .earlier .bar { fill: #999; } svg + svg { margin-top: 3px; }
line { stroke: currentColor; stroke-width: 1.5; }
details { border-bottom: 1px solid var(--faint); padding: .3rem 0; } summary { cursor: pointer; }
a.good, a.bad { text-decoration: none; padding: 0 .15rem; }
pre { white-space: pre-wrap; margin: .2rem 0; font-size: 13px; } pre, li, td, p { overflow-wrap: anywhere; }
`;

/** A whole page that loads nothing and runs nothing. */
export function page(title: string, body: Markup): Promise<string> {
  return fileText(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${raw(STYLE)}</style>
${body}
</html>`);
}

/** A bar for a share, with a line over its interval if it has one. */
export function bar({ value, low, high }: Pick<Interval, 'value'> & Partial<Interval>, kind = ''): Markup {
  const interval =
    low !== undefined && high !== undefined && html`<line x1="${percent(low)}" x2="${percent(high)}" y1="7" y2="7"/>`;
  return html`<svg class="${kind}" role="img" aria-label="${percent(value)}"><rect class="track" width="100%" height="14"/>
<rect class="bar" width="${percent(value)}" height="14"/>${interval}</svg>`;
}

/** A table under its headings. */
export function table(headings: string[], rows: unknown[][]): Markup {
  const cells = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<table><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr>${cells}</table>`;
}
