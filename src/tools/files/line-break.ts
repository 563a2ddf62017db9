/** How a file ends its lines. A carriage return counts only without line feeds, since logs also use it within a line. */
export function lineBreakOf(text: string): '\n' | '\r\n' | '\r' {
  const feed = text.indexOf('\n');
  if (feed < 0) return text.includes('\r') ? '\r' : '\n';
  return text[feed - 1] === '\r' ? '\r\n' : '\n';
}
