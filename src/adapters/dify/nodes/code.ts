import { parse, tokenize } from '@huggingface/jinja';
import { z } from 'zod';
import type { Step } from '../../project.js';
import { literal, templateOf } from '../../spelling.js';
import { bindings, word } from '../export.js';
import type { Converted, Scope } from '../scope.js';

const codeSchema = z.object({
  code: z.string(),
  code_language: z.enum(['python3', 'javascript']),
  variables: bindings,
  outputs: z.record(z.string(), z.object({ type: z.string().default('') })).catch({}),
});

const STANDARD_LIBRARY =
  `__future__ abc argparse array ast asyncio base64 binascii bisect calendar cmath codecs collections
concurrent configparser contextlib copy csv dataclasses datetime decimal difflib email enum fnmatch fractions functools
glob gzip hashlib heapq hmac html http inspect io ipaddress itertools json locale logging math mimetypes numbers operator
os pathlib pickle platform pprint queue random re secrets shlex shutil socket sqlite3 ssl statistics string struct
subprocess sys tempfile textwrap threading time traceback types typing unicodedata urllib uuid warnings xml zipfile zlib
zoneinfo`.split(/\s/);

const NETWORK = /\b(requests|httpx|aiohttp)\.\w+\(|\burlopen\(|\bHTTPS?Connection\(/;

/** Calls the code's `main` in a sandbox. */
export function code(scope: Scope): Converted {
  const data = codeSchema.parse(scope.data);
  for (const [field, { type }] of Object.entries(data.outputs)) scope.gives(field, type);
  const args = scope.bind(data.variables);
  if (data.code_language === 'python3') return scope.one(python(scope, data.code, args));
  return scope.one(scope.call('call_function', { language: 'javascript', code: literal(data.code), args }));
}

/** A step that calls the `main` of some Python. */
export function python(scope: Scope, source: string, args: Record<string, unknown>): Step {
  for (const [, from, listed] of source.matchAll(/^[ \t]*(?:from (\w+)[\w.]* import |import ([\w., ]+))/gm)) {
    const names = from ? [from] : (listed as string).split(',').map((entry) => entry.trim().split(/[. ]/)[0] as string);
    const hint = 'Install it in a Python venv, and name that under `sandbox.software` in reach.yaml.';
    for (const name of names.filter((each) => !STANDARD_LIBRARY.includes(each))) {
      scope.flow.report.need(scope.name, { kind: 'package', name, hint });
    }
  }
  const call = { code: literal(source), args };
  if (!NETWORK.test(source)) return scope.call('call_function', { language: 'python', ...call });

  const texts = [source, ...scope.flow.environment.values()].join('\n');
  const hosts = [...new Set(texts.match(/(?<=https?:\/\/)[\w.-]+(:\d+)?/g))];
  scope.note(
    `It uses the network, so it asks for approval and reaches only its \`hosts\`: ${hosts.join(', ') || 'list them'}.`,
  );
  return scope.call('call_online_function', { ...call, hosts });
}

/** Fills in a Jinja2 template. */
export function templateTransform(scope: Scope): Converted {
  const { template, variables } = z.object({ template: word.default(''), variables: bindings }).parse(scope.data);
  return scope.one(jinja(scope, template, variables), () => scope.name);
}

const PLAIN_VARIABLE = /\{\{ *([A-Za-z_]\w*) *\}\}/;
const FILTERS =
  'abs capitalize default first float indent int items join last length list lower replace reverse safe string title trim unique upper';

const WITH_JINJA2 = `from jinja2.sandbox import SandboxedEnvironment

def main(template, values):
    return SandboxedEnvironment().from_string(template).render(values)
`;

/** A step whose value is a filled-in Jinja2 template, by the lightest means that can do it. */
export function jinja(scope: Scope, source: string, variables: z.output<typeof bindings>): Step {
  const template = source.replace(/\r\n?/g, '\n');
  const selectors = new Map(variables.map((each) => [each.variable, each.value_selector]));
  if (template.split(PLAIN_VARIABLE).every((part, at) => at % 2 === 1 || !/\{[{%#]/.test(part))) {
    // Jinja2 drops one final line break.
    const read = (name: string): string => `text(${scope.read(selectors.get(name) ?? [])})`;
    return { kind: 'value', value: templateOf(template.replace(/\n$/, ''), PLAIN_VARIABLE, read) };
  }
  const args = { template: literal(template), values: scope.bind(variables) };
  return isBuiltIn(template) ? scope.call('render_template', args) : python(scope, WITH_JINJA2, args);
}

/** Whether `render_template` knows all that a template uses. It has few of Python's methods, and no `%` for texts. */
function isBuiltIn(template: string): boolean {
  try {
    const tokens: { type: string; value: string }[] = tokenize(template, {});
    parse(tokens);
    return tokens.every(({ type, value }, at) => {
      const next = tokens[at + 1]?.value ?? '';
      if (type === 'Pipe') return FILTERS.split(' ').includes(next);
      if (type === 'Dot' && tokens[at + 2]?.type === 'OpenParen')
        return /^(items|keys|values|get|strip|split)$/.test(next);
      return type !== 'StringLiteral' || !(next === '%' && value.includes('%'));
    });
  } catch {
    return false;
  }
}
