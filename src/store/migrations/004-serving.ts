/** What a server keeps: keys, shared threads, other names for tasks, schedules, webhooks and batches. */
export const SERVING = `
  CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    owner TEXT NOT NULL,
    roles TEXT NOT NULL, -- A JSON list.
    domains TEXT NOT NULL, -- A JSON list.
    backend INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
  ) STRICT;

  -- A shared thread owns its tasks: its id is their owner as well as their thread.
  CREATE TABLE shared_threads (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    creator TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE thread_members (
    thread TEXT NOT NULL,
    member TEXT NOT NULL,
    PRIMARY KEY (thread, member)
  ) STRICT;
  CREATE INDEX thread_members_by_member ON thread_members (member);

  -- A digest, of a user and something that they will send again, and the task that it stands for.
  CREATE TABLE task_aliases (
    alias TEXT PRIMARY KEY,
    task TEXT NOT NULL
  ) STRICT;
  CREATE INDEX task_aliases_by_task ON task_aliases (task);

  CREATE TABLE schedules (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    source TEXT NOT NULL, -- 'config' or 'api'.
    key_id TEXT, -- The key that it was made with.
    definition TEXT NOT NULL, -- JSON.
    timetable TEXT, -- The pattern and zone from which next_at comes. Null while paused.
    next_at INTEGER, -- Null while paused, or once the pattern has no more dates.
    last_task TEXT,
    last_run TEXT, -- JSON: when the last run was due, and what came of it.
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX schedules_by_time ON schedules (next_at);

  CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    source TEXT NOT NULL,
    key_id TEXT,
    scope TEXT NOT NULL, -- 'all', 'user:NAME' or 'task:ID'.
    events TEXT NOT NULL, -- A JSON list.
    definition TEXT NOT NULL, -- JSON. Its secret and headers are sealed with a key that is not in the database.
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX webhooks_by_scope ON webhooks (scope);

  -- Written in the transaction that appends the event, and deleted once the receiver has it.
  CREATE TABLE deliveries (
    webhook TEXT NOT NULL,
    task TEXT NOT NULL,
    seq INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    due_at INTEGER, -- Null once given up.
    error TEXT,
    PRIMARY KEY (webhook, task, seq)
  ) STRICT;
  CREATE INDEX deliveries_by_time ON deliveries (due_at);

  -- A batch's id is part of the idempotency key of each of its rows.
  CREATE TABLE batches (
    name TEXT PRIMARY KEY,
    id TEXT NOT NULL
  ) STRICT;

  CREATE INDEX events_by_time ON events (at)
    WHERE type IN ('task.submitted', 'task.started', 'task.waiting', 'task.finished', 'approval.requested');
`;
