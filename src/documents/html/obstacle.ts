import { lengthOf } from './measure.js';
import { type Element, findAll, lineOf } from './tree.js';

/** Why a page has no content of its own. */
export interface Obstacle {
  obstacle?: 'login' | 'javascript';
  /** Where its `<meta http-equiv="refresh">` sends a browser. */
  movedTo?: string;
}

/** A page with more text than this has content, whatever else it asks for. */
const STUB_LENGTH = 400;
const ASKS_FOR_LOGIN = /\b(log|sign)[ -]?(in|on)\b|登录|登入|登錄|ログイン|anmelden|connexion/i;
const DEMANDS_LOGIN =
  /\b(must|need to|please) (be )?(log|sign)(ged|ed)?[ -]?in\b|(log|sign)[ -]?in to (continue|view|read|see)|请先?登录|登录后(才能|可|查看)/i;
const ASKS_FOR_SCRIPTS =
  /(enable|turn on|requires?|without|启用|开启)\s?javascript|javascript (is )?(required|disabled|not available)/i;
const PLACEHOLDER = /^[#*\s]*(loading|please wait|just a moment|(正在)?加载中?)?[\s.…]*$/i;

/** Reads what the page has of forms and scripts. The result judges it once its content is known. */
export function watchForObstacle(page: Element, base: string | undefined): (title: string, text: string) => Obstacle {
  const found = findAll(page, ({ tag }) => tag === 'input' || tag === 'script' || tag === 'meta' || tag === 'noscript');
  const hasPassword = found.some(({ attributes }) => attributes.type === 'password');
  const hasScript = found.some(({ tag }) => tag === 'script');
  const refresh = found.find(({ attributes }) => attributes['http-equiv']?.toLowerCase() === 'refresh');
  const target = /^\s*\d\s*[;,]\s*url\s*=\s*["']?([^"']+)/i.exec(refresh?.attributes.content ?? '')?.[1];
  const hasWarning = found.some((element) => element.tag === 'noscript' && ASKS_FOR_SCRIPTS.test(lineOf(element)));

  return (title, text) => {
    if (text.length > STUB_LENGTH * 10) return {};
    const words = text.replace(/!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)/g, '').trim();
    const length = lengthOf(words);
    if (length > STUB_LENGTH) return {};
    if (target) return { movedTo: URL.parse(target, base)?.href };
    const isBare = length < STUB_LENGTH / 4;
    if (hasPassword && (!words || ASKS_FOR_LOGIN.test(isBare ? `${title} ${words}` : title)))
      return { obstacle: 'login' };
    if ((isBare || hasPassword) && DEMANDS_LOGIN.test(words)) return { obstacle: 'login' };
    const isShell =
      (hasScript && PLACEHOLDER.test(words)) || ((hasScript || hasWarning) && ASKS_FOR_SCRIPTS.test(words));
    return isShell || (hasWarning && length < STUB_LENGTH / 10) ? { obstacle: 'javascript' } : {};
  };
}
