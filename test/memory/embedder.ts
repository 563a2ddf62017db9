const TOPICS = [
  /coffee|espresso|latte|drink|咖啡/i,
  /forecast|rain|umbrella/i,
  /\bcat\b|kitten|\bpet\b|猫/i,
  /leave|holiday|vacation|休假/i,
  /\blive|moved|home/i,
];

/** A scripted embedding model: texts on one topic are alike, and `texts` holds all that it was given. */
export function topicEmbedder(id = 'topics', topics = TOPICS) {
  const texts: string[] = [];
  const vectorOf = (text) => {
    const hits = topics.map((topic) => Number(topic.test(text)));
    // Texts on no topic are spread over dimensions of their own, so that they are rarely alike.
    const rest = Array.from({ length: 64 }, (_, place) => Number(!hits.includes(1) && place === text.length % 64));
    return [...hits, ...rest];
  };
  const embed = async (given) => {
    texts.push(...given);
    return given.map(vectorOf);
  };
  return { id, texts, embed };
}
