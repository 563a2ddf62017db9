import { basename, join } from 'node:path';
import { messageOf } from '../../base/error.js';
import { isJsonObject, type Json } from '../../base/json.js';
import { head } from '../../base/text.js';
import { withoutInvisible } from '../../gate/hidden.js';
import { checkSchema } from '../bundle.js';
import { interpreterOf } from '../executors/interpreters.js';
import { namesIn } from '../executors/template.js';
import { saveText } from '../saved.js';
import { readInstructions } from './instructions.js';
import { type Declared, manifestSchema } from './manifest.js';
import { instructionsFile, PACKAGES, skillError } from './scan.js';
import type { Copy } from './shelf.js';
import { MANIFEST, type Skill, type SkillHost } from './skill.js';

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[ ._-][\p{L}\p{N}\p{M}]+)*$/u;
const LONGEST_NAME = 64;
const LONG_DESCRIPTION = 1024;
const LONGEST_DESCRIPTION = 8000;

/** Reads and checks the copy of the skill in `source`. None of its code runs. */
export async function readSkill(source: string, copy: Copy, files: string[], host: SkillHost): Promise<Skill> {
  const main = instructionsFile(files) as string;
  const file = join(copy.folder, main);
  const { fields, body, warnings } = await readInstructions(file);
  const name = nameOf(fields.name, source, warnings);
  const description = descriptionOf(fields.description, file, warnings);
  saveText(join(copy.folder, '..', 'instructions.md'), withoutInvisible(body));

  const manifestFile = join(copy.folder, MANIFEST);
  const manifest = files.includes(MANIFEST)
    ? await host.readYaml(manifestFile, manifestSchema)
    : manifestSchema.parse({});
  for (const [tool, declared] of Object.entries(manifest.tools)) {
    const fault = await faultOf(tool, declared, files);
    if (fault) throw skillError(manifestFile, `${fault}.`, `Correct tools.${tool}.`);
  }

  const stated = (isJsonObject(fields.metadata) && fields.metadata.version) || fields.version;
  return {
    ...manifest,
    id: copy.id,
    name,
    description,
    version: manifest.version ?? (typeof stated === 'string' ? stated : undefined),
    files: files.filter((each) => ![main, MANIFEST, PACKAGES].includes(each)),
    warnings,
  };
}

function nameOf(stated: Json | undefined, source: string, warnings: string[]): string {
  const isName = (name: unknown): name is string =>
    typeof name === 'string' && name.length <= LONGEST_NAME && NAME.test(name);
  if (isName(stated)) return stated;
  const hint = `Give it a \`name\` of up to ${LONGEST_NAME} letters, digits and single hyphens.`;
  if (!isName(basename(source))) throw skillError(source, 'it has no usable name.', hint);
  warnings.push(`It goes by the name of its folder. ${hint}`);
  return basename(source);
}

function descriptionOf(stated: Json | undefined, file: string, warnings: string[]): string {
  const description = typeof stated === 'string' ? withoutInvisible(stated).trim() : '';
  if (!description) {
    throw skillError(file, 'it has no description.', 'Add "description:", with what it does and when to use it.');
  }
  if (description.length > LONG_DESCRIPTION) {
    warnings.push(`Its description has ${description.length} characters. The format allows ${LONG_DESCRIPTION}.`);
  }
  return head(description, LONGEST_DESCRIPTION);
}

async function faultOf(tool: string, declared: Declared, files: string[]): Promise<string | undefined> {
  const { input, module, script, http, builtin, secrets } = declared;
  const program = module ?? script;
  if (program !== undefined && !files.includes(program)) return `${tool} runs ${program}, which is not in the skill`;
  if (script && !interpreterOf(script)) return `${tool} runs ${script}, which is not a .py, .sh, .js or .ts file`;

  const fields = Object.keys(isJsonObject(input.properties) ? input.properties : {});
  const known = [...fields, ...(http ? secrets.map((name) => `secret:${name}`) : [])];
  const unknown = namesIn(http ?? builtin).find((name) => !known.includes(name));
  if (unknown) return `${tool} uses {{${unknown}}}, which is not among its \`input\` or \`secrets\``;
  return checkSchema(input, tool).then(
    () => undefined,
    (error) => messageOf(error).replace(/\.$/, ''),
  );
}
