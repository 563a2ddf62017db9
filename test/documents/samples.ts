/** A one-page PDF. Its second font is Chinese and not embedded, as in most papers from China. */
export function pdf(english: string, chinese = '') {
  const hex = Buffer.from(chinese, 'utf16le').swap16().toString('hex');
  const drawing = `BT /A 12 Tf 50 700 Td (${english}) Tj /B 12 Tf 0 -20 Td <${hex}> Tj ET`;
  const system = '/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>';
  const song = `<</Subtype/CIDFontType0/BaseFont/STSong-Light${system}/FontDescriptor<</FontName/STSong-Light/Flags 6>>>>`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</A 5 0 R/B 6 0 R>>>>>>',
    `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    `<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[${song}]>>`,
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`);
}

/** One text in each legacy encoding. */
export const ENCODED = [
  ['gbk', '中文网页', 'd6d0cec4cdf8d2b3'],
  ['gb2312', '镕', 'e946'],
  ['gb18030', '𠀀', '95328236'],
  ['big5', '中文', 'a4a4a4e5'],
  ['shift_jis', '日本語', '93fa967b8cea'],
  ['windows-1252', '“€”', '938094'],
].map(([charset, text, hex]) => ({ charset, text, bytes: Buffer.from(hex, 'hex') }));
