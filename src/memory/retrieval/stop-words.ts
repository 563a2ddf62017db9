const ENGLISH = `
  a about after again all also am an and any are as at be because been before being both but by can could d did do
  does doing done for from had has have having he her here hers him his how i if in into is it its just ll m me more
  most my no nor not of off on once only or other our out over own re s same she should so some such t than that the
  their them then there these they this those through to too up us ve very was we were what when where which while
  who whom whose why will with would you your`;

/** Words that say nothing of a text's subject. */
export const STOP_WORDS: ReadonlySet<string> = new Set(ENGLISH.trim().split(/\s+/));

/** The same for Chinese. A pair such as 什么 is dropped if both halves are here, so 目的 and 现在 are kept. */
export const STOP_CHARACTERS: ReadonlySet<string> = new Set(
  '的了着过吗呢吧啊呀我你您他她它们这那哪谁什么怎是在有和与也都就很把被个一些不这們這麼個嗎與',
);
