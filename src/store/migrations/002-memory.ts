/** Memories and passages, and the collections and documents that passages belong to. */
export const MEMORY = `
  CREATE TABLE memories (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    agent TEXT,
    thread TEXT,
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    tainted INTEGER NOT NULL,
    superseded_by TEXT,
    -- Empty until there is a vector. Then signs has a bit for each dimension, and vector a signed byte.
    embedder TEXT NOT NULL DEFAULT '',
    tick INTEGER,
    signs BLOB,
    vector BLOB,
    terms TEXT NOT NULL,
    -- UTF-8. As TEXT it would end at its first NUL.
    text BLOB NOT NULL,
    UNIQUE (scope, id)
  ) STRICT;
  CREATE INDEX memories_in_order ON memories (scope, number);
  CREATE INDEX memories_by_thread ON memories (scope, thread, position);
  -- This and memories_by_embedder hold all that a search reads of every memory, so it never visits the whole table.
  CREATE INDEX memories_by_time ON memories (scope, at, kind, agent, thread, superseded_by);

  -- The tasks that are still to be learned from.
  CREATE TABLE memory_jobs (
    task TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    noted INTEGER NOT NULL,
    review TEXT
  ) STRICT;

  -- 32-bit floats, by the digest of an embedder's id and a text. Any row may be deleted.
  CREATE TABLE cached_vectors (
    digest TEXT PRIMARY KEY,
    vector BLOB NOT NULL
  ) STRICT;

  CREATE TABLE collections (
    name TEXT PRIMARY KEY,
    domain TEXT,
    -- New at every change, so that any process can tell whether what it has cached still holds.
    version TEXT NOT NULL
  ) STRICT;

  CREATE TABLE documents (
    collection TEXT NOT NULL,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    digest TEXT NOT NULL,
    passages INTEGER NOT NULL,
    at INTEGER NOT NULL,
    UNIQUE (collection, source)
  ) STRICT;
`;

/** How the embedded store finds memories by vector and by keyword. */
export const MEMORY_IN_SQLITE = `
  CREATE INDEX memories_by_embedder ON memories (scope, embedder, tick, signs, superseded_by) WHERE superseded_by IS NULL;

  -- Counts up whenever vectors are stored, so that a reader can ask for those that it has not seen.
  CREATE TABLE memory_clock (tick INTEGER NOT NULL) STRICT;
  INSERT INTO memory_clock VALUES (0);

  -- Each term is indexed behind its scope, so a search neither reads nor counts the terms of anyone else.
  CREATE VIEW memory_words AS
    SELECT number, hex(scope) || 'x' || replace(terms, ' ', ' ' || hex(scope) || 'x') AS words FROM memories;
  CREATE VIRTUAL TABLE memory_index USING fts5(words, content = '', detail = none, columnsize = 0, tokenize = ascii);
  -- Otherwise the words of a forgotten memory stay in the file until the index is next merged.
  INSERT INTO memory_index (memory_index, rank) VALUES ('secure-delete', 1);
  CREATE VIRTUAL TABLE memory_vocabulary USING fts5vocab(memory_index, row);
  CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO memory_index (rowid, words) SELECT number, words FROM memory_words WHERE number = new.number;
  END;
  CREATE TRIGGER memory_removed BEFORE DELETE ON memories BEGIN
    INSERT INTO memory_index (memory_index, rowid, words)
      SELECT 'delete', number, words FROM memory_words WHERE number = old.number;
  END;
  CREATE TRIGGER memory_changing BEFORE UPDATE OF terms ON memories WHEN old.terms <> new.terms BEGIN
    INSERT INTO memory_index (memory_index, rowid, words)
      SELECT 'delete', number, words FROM memory_words WHERE number = old.number;
  END;
  CREATE TRIGGER memory_changed AFTER UPDATE OF terms ON memories WHEN old.terms <> new.terms BEGIN
    INSERT INTO memory_index (rowid, words) SELECT number, words FROM memory_words WHERE number = new.number;
  END;
`;
