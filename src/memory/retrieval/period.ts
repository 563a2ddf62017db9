/** A span of time in milliseconds since 1970, from `since` up to but not including `until`. */
export interface Period {
  since: number;
  until: number;
}

type Unit = 'day' | 'week' | 'month' | 'year';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = String.raw`(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?\b`;
const YEAR = String.raw`(?<year>(?:19|20)\d\d)(?!\d)`;

/** Most exact first. Forms such as 01/02/2024 are left out, because they are read two ways. */
const DATES = [
  String.raw`\b${YEAR}[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?:${YEAR} ?年 ?)?(?<month>\d\d?) ?月(?: ?(?<day>\d\d?) ?[日号])?`,
  String.raw`\b${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  String.raw`\b${MONTH} ${DAY}(?:,? ?${YEAR})?`,
  String.raw`\b${MONTH}(?:,| of)? ${YEAR}`,
  String.raw`\b(?:in|during|last) ${MONTH}`,
  String.raw`\b(?:in|during|of|spring|summer|autumn|fall|winter) ${YEAR}`,
  `${YEAR} ?年`,
].map((source) => new RegExp(source));

/** Each phrase, its unit, and how many of those lie between it and now. */
const RELATIVE: [RegExp, Unit, number][] = [
  [/day before yesterday|前天/, 'day', 2],
  [/\b(yesterday|last night)|昨[天晚日]/, 'day', 1],
  [/\b(earlier today|this morning)|今早/, 'day', 0],
  [/上上个?(周|星期|礼拜)/, 'week', 2],
  [/\blast week|上个?(周|星期|礼拜)/, 'week', 1],
  [/\bthis week|[本这]个?(周|星期|礼拜)/, 'week', 0],
  [/\blast month|上个?月/, 'month', 1],
  [/\bthis month|[本这]个?月/, 'month', 0],
  [/\blast year|去年/, 'year', 1],
];

const AGO = /(?<count>\d{1,3}) ?个?(?<unit>day|week|month|year|天|周|星期|月|年)(?:s? ago|以?前)/;
const CHINESE_UNITS: Record<string, Unit> = { 天: 'day', 周: 'week', 星期: 'week', 月: 'month', 年: 'year' };

/** The day, week, month or year that a query names in English or Chinese, in this machine's time zone. */
export function periodIn(query: string, now: Date): Period | undefined {
  const text = query.normalize('NFKC').toLowerCase();
  for (const pattern of DATES) {
    const parts = pattern.exec(text)?.groups;
    if (parts) return datePeriod(parts, now);
  }
  const { count, unit } = AGO.exec(text)?.groups ?? {};
  if (unit) return periodBefore(now, CHINESE_UNITS[unit] ?? (unit as Unit), Number(count));
  const phrase = RELATIVE.find(([pattern]) => pattern.test(text));
  return phrase && periodBefore(now, phrase[1], phrase[2]);
}

function datePeriod({ year, month, day }: Record<string, string | undefined>, now: Date): Period {
  const monthIndex = month ? (Number(month) || MONTHS.indexOf(month.slice(0, 3)) + 1) - 1 : 0;
  const start = new Date(Number(year ?? now.getFullYear()), monthIndex, Number(day ?? 1));
  if (!year && start > now) start.setFullYear(start.getFullYear() - 1);
  if (day) return periodBefore(start, 'day', 0);
  return periodBefore(start, month ? 'month' : 'year', 0);
}

function periodBefore(date: Date, unit: Unit, count: number): Period {
  return { since: startOf(date, unit, -count), until: startOf(date, unit, 1 - count) };
}

function startOf(date: Date, unit: Unit, offset: number): number {
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  switch (unit) {
    case 'day':
      return new Date(year, month, day + offset).getTime();
    case 'week':
      return new Date(year, month, day - ((date.getDay() + 6) % 7) + 7 * offset).getTime();
    case 'month':
      return new Date(year, month + offset).getTime();
    case 'year':
      return new Date(year + offset, 0).getTime();
  }
}
