import { z } from 'zod';
import type { JsonObject } from '../../base/json.js';
import { parse } from '../../config/parse.js';
import { identifier } from '../request.js';
import type { Parts } from '../wiring/parts.js';

const MOST_CHARS = 100_000;

const fieldsSchema = z
  .record(identifier, z.json())
  .refine((fields) => JSON.stringify(fields).length <= MOST_CHARS, `Expected at most ${MOST_CHARS} characters`);

/** `reach.profiles`: what you vouch for about each user. It fills and grounds arguments, and no tool can change it. */
export class Profiles {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async get(user = 'local'): Promise<JsonObject> {
    return this.#parts.store.profiles.get(parse(identifier, user, 'the user', 'invalid_request'));
  }

  /** Sets the given fields, removes those that are null, and gives the whole profile. */
  async update(user: string, fields: JsonObject): Promise<JsonObject> {
    const owner = parse(identifier, user, 'the user', 'invalid_request');
    await this.#parts.store.profiles.update(owner, parse(fieldsSchema, fields, 'the profile', 'invalid_request'));
    return this.get(owner);
  }
}
