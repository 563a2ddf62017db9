/** Users' profiles, the resources that tools change, and the signed checkpoints of the audit. */
export const POLICY = `
  CREATE TABLE profiles (
    owner TEXT NOT NULL,
    field TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    UNIQUE (owner, field)
  ) STRICT;

  CREATE TABLE resources (
    name TEXT PRIMARY KEY,
    -- The runtime that has it locked. The lock is void once that runtime is dead.
    holder TEXT,
    version TEXT NOT NULL DEFAULT '',
    -- A tainted task has written to it.
    tainted INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE checkpoints (
    number INTEGER PRIMARY KEY,
    body TEXT NOT NULL, -- JSON, exactly as signed
    signature TEXT NOT NULL
  ) STRICT;
`;
