import type { Preset } from '../presets.js';

/** Refusals that give away a quirk. A gateway or a user's own server has no preset to tell us beforehand. */
const LESSONS: [RegExp, Preset][] = [
  // OpenAI's newer models take tools together with reasoning only there.
  [/(use|only supported in) \/?v1\/responses/i, { api: 'responses' }],
  [/reasoning_content.{0,60}(missing|must be passed)|missing.{0,20}reasoning_content/i, { requiresReasoning: true }],
  [/reasoning(_content)?\W.{0,40}(unsupported|not permitted)/i, { refusesReasoning: true }],
  [/missing.{0,10}thought_signature/i, { requiresSignature: true }],
  [/use .?max_completion_tokens/i, { outputCapField: 'max_completion_tokens' }],
  [/stream_options/, { refusesStreamOptions: true }],
  [/response_format|json_schema/, { enforcesSchema: false }],
  [/moonshot flavored json schema/i, { narrowSchemas: true }],
  [
    /unknown variant .image_url|not a multimodal model|(not|that) support (image|vision|multimodal)/i,
    { images: false },
  ],
  [/image(_url| inputs?) (is|are) (not|only) supported/i, { images: false }],
];

/** What a provider's refusal teaches that `known` does not say already. A setting of the user's is not overruled. */
export function lessonIn(message: string, known: Preset): Preset | undefined {
  const lesson = LESSONS.find(([pattern]) => pattern.test(message))?.[1];
  if (!lesson || (lesson.images === false && known.images)) return undefined;
  return Object.entries(lesson).some(([key, value]) => known[key as keyof Preset] !== value) ? lesson : undefined;
}
