/** In hundredths of a token. */
const ASCII_WEIGHTS = Uint8Array.from({ length: 128 }, (_, code) => {
  if (code === 32) return 10;
  return /[a-z]/i.test(String.fromCharCode(code)) ? 23 : 70;
});
const FIRST_CJK = 0x2e80;

/**
 * Roughly how many tokens a text takes: one for each Chinese, Japanese or Korean character, one for about four
 * characters of English, and more for figures and punctuation, which fill tool results.
 * Stored summaries hold these estimates, so a change here takes the migration that `Summary` describes.
 */
export function estimateTokens(text: string): number {
  let hundredths = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 128) hundredths += ASCII_WEIGHTS[code] ?? 0;
    else hundredths += code < FIRST_CJK ? 50 : 100;
  }
  return Math.ceil(hundredths / 100);
}
