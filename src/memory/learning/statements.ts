/** What a message says about its writer, and the rest of it. */
export interface Sorted {
  /** Sentences that will still hold in a later conversation, word for word. */
  statements: string[];
  /** The other sentences, which say what was asked. */
  request: string;
}

const MOST_STATEMENTS = 8;
const LONGEST_STATEMENT = 400;
/** A longer message is mostly something pasted, in which "I" is someone else. */
const LONGEST_OWN_MESSAGE = 2_000;

/** Where a text splits into sentences. */
export const SENTENCE_END = /(?<=[。！？])|(?<=[.!?])(?<!\b(?:Mr|Mrs|Ms|Dr|St|[A-Za-z])\.)\s+|\n+/;
/** Where someone else's words begin: a fence, a quote, a rule, a mail's header, or what follows "Translate this:". */
const PASTED =
  /```|^\s*(?:>|-{3,}|From:)|(?:\b(?:translate|summari[sz]e|proofread|rewrite|reply to|below|following|wrote|says?|said)\b|翻译|总结|润色|回复|如下|以下|说)[^\n:：]{0,60}[:：](?!\/)/im;
const QUOTED = /"[^"\n]{0,400}"|“[^”\n]{0,400}”|「[^」\n]{0,400}」/g;

const ASKS_TO_REMEMBER =
  /^(?:please |and |also )?(?:remember|note|keep in mind|don['’]t forget|always|never|call me)\b|\b(?:from now on|in (?:the )?future)\b|记住|记一下|记下|别忘|以后|今后|叫我/i;
const FIRST_PERSON = /\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|\bi(?:['’]m| am| have| like| love| prefer| live| work)\b|我|本人/;
const QUESTION =
  /[?？吗呢:：]$|^(?:what|when|where|who|why|how|which|is|are|can|could|do|does|did|should|would|will)\b|什么|怎么|为何|哪[里个些儿]|多少|是否|[是有能]不[是能]|有没有/i;
const REQUEST =
  /\b(?:please|help me|(?:need|want|like) (?:you|to know|an?|some|help)|let['’]s)\b|^(?:now |then |and |also )?(?:add|analy[sz]e|book|build|change|check|collect|compare|convert|create|delete|draft|explain|fetch|find|fix|get|give|list|look|make|open|plan|read|recommend|remind|remove|review|run|save|search|send|show|suggest|summari[sz]e|tell|translate|update|use|write)\b|请(?!假)|麻烦|[帮给替为]我|告诉我|我想?(?:要|知道|问|让你)/i;
const SUPPOSITION = /^(?:if|suppose|imagine|pretend|assume|assuming)\b|^(?:如果|假如|假设|要是)/i;
/** Of the moment, or of this conversation. */
const PASSING =
  /\b(?:I (?:see|guess|mean|agree|understand|don['’]t (?:know|understand))|my bad|just now|right now)\b|我(?:知道|明白|懂)了|刚才/i;
const CREDENTIAL =
  /(?:\bpass(?:word|code|phrase)|\bapi[ _-]?key|\baccess token|密码|密钥)(?: (?:for|to) [^.?]{1,30}?)? ?(?:\bis\b|[:=：是为])/i;

/**
 * Sorts a message's sentences by cues of English and Chinese. No model has a say, so nothing that a task read can
 * become something that the user said. A sentence that gives a password is in neither part.
 */
export function sortMessage(message: string): Sorted {
  const start = message.slice(0, LONGEST_OWN_MESSAGE).toWellFormed();
  const pasted = PASTED.exec(start);
  const ownLength = pasted ? pasted.index + pasted[0].length : start.length;
  const own = sentencesOf(start.slice(0, ownLength));
  const considered = pasted || message.length <= LONGEST_OWN_MESSAGE ? own.length : 1;
  const statements: string[] = [];
  const rest = own.map((sentence, index) => {
    const statement = index < considered && statements.length < MOST_STATEMENTS && statementIn(sentence);
    if (!statement) return sentence;
    statements.push(statement);
    return sentence.slice(statement.length + 1).trim();
  });
  return { statements, request: [...rest, ...sentencesOf(start.slice(ownLength))].filter(Boolean).join(' ') };
}

/** Whether an answer says yes to a question about the user, as opposed to one about what to do next. */
export function confirms(question: string, answer: string): boolean {
  const aboutUser =
    /\byour?\b|[你您]/i.test(question) && !/\b(?:me to|(?:shall|should|may|can) I)\b|[要让]我|继续/i.test(question);
  return aboutUser && /^\s*(?:(?:yes|yeah|yep|correct|right)\b|是|对|没错)/i.test(answer);
}

function sentencesOf(text: string): string[] {
  const sentences = text.split(SENTENCE_END).map((sentence) => sentence.trim());
  return sentences.filter((sentence) => sentence && !CREDENTIAL.test(sentence));
}

/** The whole sentence, or the clauses that lead up to its question: "I have a cat, what should I feed it?" */
function statementIn(sentence: string): string | undefined {
  if (sentence.length > LONGEST_STATEMENT || SUPPOSITION.test(sentence)) return undefined;
  const clauses = sentence.split(/(?<=, |[，；;])/);
  const asking = clauses.findIndex((clause) => isAsking(clause.replace(QUOTED, '').trim()));
  const before = clauses.slice(0, asking).join('');
  const lead = asking < 0 ? sentence : before.replace(/(, |[，；;])$/, '');
  const words = lead.replace(QUOTED, '');
  return ASKS_TO_REMEMBER.test(words) || (FIRST_PERSON.test(words) && !PASSING.test(words)) ? lead : undefined;
}

function isAsking(clause: string): boolean {
  return QUESTION.test(clause) || (REQUEST.test(clause) && !ASKS_TO_REMEMBER.test(clause));
}
