const GOES_ON_BEFORE = /[\w@+-]\.?$/;
const VALUE_GOES_ON = /^[.-]?[\w@]/;
const URL_GOES_ON = /^\w/;
/** In an HTML attribute, in Markdown, or a path in quotes as JSON has it. */
const LINK = /\b(?:href|src)=(?:"([^"<>]+)|'([^'<>]+)|([^\s"'<>]+))|(?:\]\(|["'<](?=\.{0,2}\/|\?))([^\s"'<>)]+)/gi;
/** What a URL parser makes of spaces and of characters beyond ASCII. Other escapes are the writer's choice. */
const PARSER_ESCAPES = /(?:%20|%[89A-F][\dA-F])+/g;
/** An address bar shows these as characters, and keeps `%20`. */
const WIDE_ESCAPES = /(?:%[89A-F][\dA-F])+/g;
const SHORTEST_ECHO = 4;

/** A text to search, made ready once for any number of searches. */
export class Source {
  /** With the escapes of HTML and JSON that links come in undone. */
  readonly text: string;
  readonly #base: URL | null;
  #links: Set<string> | undefined;

  /** `base` is the URL that its relative links start from. */
  constructor(text: string, base?: string) {
    this.text = text.replace(/&amp;|&#0*38;|\\u0026/g, '&').replaceAll('\\/', '/');
    this.#base = base === undefined ? null : URL.parse(base);
  }

  /** Whether a link in it leads to a URL, with or without its fragment. */
  linksTo({ href }: URL): boolean {
    const base = this.#base;
    if (!base) return false;
    this.#links ??= new Set(
      [...this.text.matchAll(LINK)].flatMap(([, ...groups]) => {
        const absolute = URL.parse(groups.join(''), base.href)?.href ?? '';
        return [absolute, absolute.replace(/#.*/, '')];
      }),
    );
    return this.#links.has(href);
  }
}

/** Looks for one URL or value in texts. */
export interface Sought {
  /** Whether a text has it whole. */
  standsIn(source: Source): boolean;
  /** Whether a result may have made it out of what its own call sent to `url`, or to its tool. */
  isBuiltFrom(sent: readonly string[], url?: string): boolean;
}

/** Seeks a value such as an address or an account, in any case or width, but never as part of a longer one. */
export function soughtValue(value: string): Sought {
  const fold = (text: string): string => text.normalize('NFKC').toLowerCase();
  const wanted = fold(value).trim();
  return {
    standsIn: ({ text }) => hasWhole(fold(text), wanted, VALUE_GOES_ON),
    isBuiltFrom: (sent) => sent.some((text) => fold(text).includes(wanted)),
  };
}

/**
 * Seeks a URL. Only what cannot carry data may differ: the scheme, `www.`, a final slash, and the escapes that any
 * parser adds. Otherwise a model could spell out a secret in its choice of which letters to escape.
 */
export function soughtUrl(given: string): Sought {
  const url = URL.parse(given);
  const href = url?.href ?? given;
  const spellings = [given, href, href.replace(PARSER_ESCAPES, decoded), href.replace(WIDE_ESCAPES, decoded)];
  const forms = [...new Set(spellings.map(bare))].flatMap((form) => [form, `www.${form}`]);
  const query = decoded(url?.search ?? '');
  return {
    standsIn: (source) =>
      forms.some((form) => hasWhole(source.text, form, URL_GOES_ON)) || (url !== null && source.linksTo(url)),
    // A site that gets back what it was sent, as in the link to its next page, learns nothing new.
    isBuiltFrom: (sent, to = ''): boolean =>
      URL.parse(to)?.host !== url?.host && sent.some((text) => text.length >= SHORTEST_ECHO && query.includes(text)),
  };
}

function bare(url: string): string {
  return url.replace(/^https?:\/\/(www\.)?|\/$/gi, '');
}

/** A text with its percent escapes undone, if they are well formed. */
export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Matches do not overlap, or a long repetitive text would take its own length times that of `wanted`. */
function hasWhole(text: string, wanted: string, goesOn: RegExp): boolean {
  if (wanted === '') return false;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    const end = at + wanted.length;
    if (!GOES_ON_BEFORE.test(text.slice(Math.max(at - 2, 0), at)) && !goesOn.test(text.slice(end, end + 2)))
      return true;
  }
  return false;
}
