import { termsOf } from '../retrieval/terms.js';

const ADDS = /\b(?:also|too|as well|another|second)\b|也|还|另/i;
const CHANGES =
  /\b(?:now|no longer|any ?more|instead|actually|moved|changed|switched|quit|left|stopped|sold|correction)\b|现在|不再|其实|已经|更正|[搬改换戒辞]|不.{1,8}了/i;

/** Things that a person has only one of. The group names the thing. */
const SINGLE_VALUED = [
  /\b(?:my|our) ((?:\w+ ){1,4}?)(?:is|are)\b/i,
  /\bI(?: am|['’]m)? (liv|work|based|prefer)\w* /i,
  /\b(call me) /i,
  /我们?的([^是叫在，]{1,10})[是叫在]/,
  /我(住在|叫|最喜欢)/,
];

/**
 * Whether the wording of a newer statement leaves room for it to replace an older one. A model decides only among
 * these: a small one would let "I am allergic to shrimp" replace "I am allergic to peanuts".
 */
export function mayReplace(newer: string, older: string): boolean {
  const terms = new Set(termsOf(newer));
  if (termsOf(older).every((term) => terms.has(term))) return true;
  if (ADDS.test(newer)) return false;
  return CHANGES.test(newer) || SINGLE_VALUED.some((frame) => isAboutOneThing(frame, newer, older));
}

function isAboutOneThing(frame: RegExp, newer: string, older: string): boolean {
  const thing = frame.exec(newer)?.[1]?.toLowerCase();
  return thing !== undefined && thing === frame.exec(older)?.[1]?.toLowerCase();
}
