import { Readability } from '@mozilla/readability';
import { Defuddle } from 'defuddle/node';
import { JSDOM, VirtualConsole } from 'jsdom';
import { parseHTML } from 'linkedom';
import Turndown from 'turndown';

const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' });
const readable = (document) => new Readability(document).parse()?.content ?? '';

/** Each takes a page's HTML and URL, and gives its main content. */
export const peers = {
  'readability+linkedom': async (html) => turndown.turndown(readable(parseHTML(html).document)),
  'readability+jsdom': async (html, url) => {
    const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
    const markdown = turndown.turndown(readable(window.document));
    window.close();
    return markdown;
  },
  // With useAsync it may call outside services.
  defuddle: async (html, url) => {
    const { content } = await Defuddle(parseHTML(html).document, url, { markdown: true, useAsync: false });
    return content;
  },
};
