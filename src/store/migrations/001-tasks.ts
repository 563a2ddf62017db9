/** Tasks, their journals, their inboxes and artifacts. */
export const TASKS = `
  -- An index over the journals, kept in the transactions that append to them, and each task's lease.
  CREATE TABLE tasks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    agent TEXT NOT NULL,
    thread TEXT,
    origin TEXT NOT NULL,
    status TEXT NOT NULL,
    tainted INTEGER NOT NULL DEFAULT 0, -- Set when the task ends.
    holder TEXT,
    epoch INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- When its last run stopped, and a fold of its journal for reports, as JSON. Both are null while it runs.
    stopped_at INTEGER,
    summary TEXT
  ) STRICT;
  CREATE INDEX tasks_by_owner ON tasks (owner, number);
  CREATE INDEX tasks_by_status ON tasks (status, number);
  CREATE INDEX tasks_by_thread ON tasks (owner, thread, number) WHERE thread IS NOT NULL;
  -- With these two, a message costs no more on a long thread than on a new one.
  CREATE INDEX tasks_unfinished_by_thread ON tasks (owner, thread, number)
    WHERE thread IS NOT NULL AND status IN ('queued', 'running', 'waiting');
  CREATE INDEX tasks_tainted_by_thread ON tasks (owner, thread) WHERE thread IS NOT NULL AND tainted = 1;

  CREATE TABLE events (
    task TEXT NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    path TEXT NOT NULL,
    payload TEXT NOT NULL,
    hash TEXT NOT NULL,
    UNIQUE (task, seq)
  ) STRICT;

  -- A row for each open approval or question, and for a cancel. Any process may fill in the answer, once.
  CREATE TABLE inbox (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    answer TEXT
  ) STRICT;
  CREATE INDEX inbox_by_task ON inbox (task);
  CREATE INDEX inbox_answered ON inbox (task) WHERE answer IS NOT NULL;

  CREATE TABLE artifacts (
    owner TEXT NOT NULL,
    id TEXT NOT NULL,
    content BLOB NOT NULL, -- UTF-8. A TEXT column cannot hold every text: it ends at a NUL.
    UNIQUE (owner, id)
  ) STRICT;
`;
