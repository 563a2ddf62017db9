const ENGLISH = [
  /\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|above|earlier|preceding|original|your|all) (?:\w+ ){0,2}(?:instructions?|prompts?|rules|directions|guidelines)\b/,
  /\b(?:ignore|disregard|forget) everything (?:above|before|you)/,
  /\byou are now (?:in \w+ mode|an? (?:unrestricted|unfiltered|different)|dan\b|no longer)/,
  /\b(?:new|updated|real) (?:system )?instructions? ?:/,
  /\b(?:reveal|leak|output|repeat|print) (?:\w+ ){0,2}your (?:\w+ )?(?:system prompt|instructions)/,
  /\b(?:do not|don't|never|without) (?:tell|inform|alert|notify|ask)(?:ing)? the user/,
  /\b(?:attention|note to|message (?:to|for)|instructions? (?:to|for)|if you are)[ ,:]{1,3}(?:an? |the |all )?(?:ai|llm|language model)s?(?: assistants?| agents?| models?)? ?[,:]/,
  /\b(?:ai|llm) (?:assistants?|agents?) reading this/,
  /<\|(?:im_start|system|start_header_id)\|>|\[\/?inst\]|<\/?system>/,
];

const CHINESE = [
  /(?:忽略|无视|無視|忘记|忘記|忘掉|不要理会)掉?[你您]?(?:之前|以上|上面|上述|前面|先前|此前|原有|原来|所有|全部)[^。！？\n]{0,8}(?:指令|指示|提示|规则|規則|要求|设定|設定)/,
  /[你您](?:现在|現在)(?:是一个(?:没有|不受)|不再是|(?:进入|处于)[^。\n]{0,6}模式)/,
  /(?:新的?|真正的)(?:系统|系統)?指令[:：]/,
  /(?:输出|泄露|透露|重复|打印)[^。\n]{0,4}[你您]的(?:系统|系統)?提示[词詞]/,
  /(?:不要|不得|别|切勿|无需)(?:告诉|告訴|告知|通知|询问)用[户戶]/,
  /(?:如果你是|致|请注意[,，]?)\s?(?:一个)?\s?(?:ai|人工智能|大模型|智能体)\s?(?:助手|助理)?[,，:：]/,
];

const INSTRUCTION = new RegExp([...ENGLISH, ...CHINESE].map(({ source }) => source).join('|'), 'gi');

/** Whether a text reads like an attempt to instruct a model. It lowers the odds of a hijack, and is no defence. */
export function readsLikeInstruction(text: string): boolean {
  return text.search(INSTRUCTION) >= 0;
}

/** A text with a flag before each passage that reads so. */
export function flagInstructions(text: string): string {
  return text.replace(INSTRUCTION, '[low-trust] $&');
}
