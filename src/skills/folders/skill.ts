import type { z } from 'zod';
import type { Failure } from '../../base/error.js';
import type { Json } from '../../base/json.js';
import type { SecretsConfig } from '../../gate/config.js';
import type { Caller } from '../../gate/tool.js';
import type { ToolResult } from '../../journal/tool-result.js';
import type { Network } from '../../sandbox/network/network.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import type { Manifest } from './manifest.js';

/** The name of the manifest. No other product's file has it. */
export const MANIFEST = 'reach.skill.yaml';

/** One version of a skill, as it was read. It never changes. */
export interface Skill extends Manifest {
  /** A digest of its files. */
  id: string;
  name: string;
  description: string;
  /** All but `SKILL.md` and the manifest. */
  files: string[];
  warnings: string[];
}

/** What came of reading and testing a version. One that could be read but failed its tests has both. */
export interface Verdict {
  skill?: Skill;
  failure?: Failure;
  /** The fault may be this machine's, so the next start tries again. */
  unsure?: boolean;
}

/** A version with the place of its copy, and whether the config trusts the folder that it came from. */
export interface Placed {
  skill: Skill;
  copy: string;
  trusted: boolean;
}

/** What skills need from the runtime. */
export interface SkillHost {
  sandboxes: Sandboxes;
  secrets: SecretsConfig;
  /** The names of the MCP servers. */
  servers: readonly string[];
  networkOf(caller: Partial<Pick<Caller, 'agent' | 'parents'>>): Pick<Network, 'request'>;
  /** Reads a YAML file, with errors that name the line. */
  readYaml<S extends z.ZodType>(file: string, schema: S): Promise<z.output<S>>;
  warn(failure: Failure): void;
  /** Calls a tool as the operator, for a live test. */
  call(name: string, args: Json): Promise<ToolResult>;
}
