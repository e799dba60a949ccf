"""The stores' numbered migrations. A released one is never edited: add the next."""

REPOSITORY = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, subject NOT NULL);

    CREATE TABLE cards (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        archived INTEGER NOT NULL DEFAULT 0,
        lane INTEGER NOT NULL DEFAULT 0,
        place REAL NOT NULL DEFAULT 0,
        state TEXT NOT NULL DEFAULT 'new',
        moved_at REAL NOT NULL DEFAULT 0,
        words TEXT NOT NULL DEFAULT '',
        record TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX cards_in_order ON cards (archived, lane, place, id);
    CREATE INDEX cards_by_state ON cards (state, moved_at);

    CREATE TABLE items (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        unfinished INTEGER NOT NULL,
        words TEXT NOT NULL,
        item TEXT NOT NULL
    );
    CREATE INDEX items_by_card ON items (card, id);
    CREATE INDEX items_unfinished ON items (card) WHERE unfinished;

    CREATE TABLE prompts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        blocking INTEGER NOT NULL,
        record TEXT NOT NULL
    );
    CREATE INDEX prompts_by_card ON prompts (card);

    CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        stage TEXT NOT NULL,
        shown INTEGER NOT NULL,
        headline TEXT NOT NULL,
        message TEXT NOT NULL
    );
    CREATE INDEX outbox_by_card ON outbox (card);

    CREATE TABLE inbox (
        id INTEGER PRIMARY KEY,
        holder TEXT NOT NULL,
        lasting INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX inbox_by_holder ON inbox (holder);

    CREATE TABLE processes (pid INTEGER NOT NULL, started REAL NOT NULL, PRIMARY KEY (pid, started));

    CREATE TABLE outsiders (id TEXT PRIMARY KEY, ended INTEGER NOT NULL, record TEXT NOT NULL);
    CREATE TABLE happenings (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,
        holder TEXT NOT NULL,
        kind TEXT NOT NULL,
        text TEXT NOT NULL
    );

    CREATE TABLE contents (hash TEXT PRIMARY KEY, base TEXT, depth INTEGER NOT NULL, packed BLOB NOT NULL);
    CREATE INDEX contents_by_base ON contents (base);
    CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        tree TEXT NOT NULL,
        path TEXT NOT NULL,
        written_at REAL NOT NULL,
        resting TEXT,
        UNIQUE (tree, path)
    );
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file INTEGER NOT NULL REFERENCES files,
        hash TEXT,
        mode INTEGER,
        author TEXT NOT NULL,
        turn INTEGER,
        inferred INTEGER NOT NULL,
        head TEXT,
        at REAL NOT NULL
    );
    CREATE INDEX versions_by_file ON versions (file, id);
    CREATE INDEX versions_by_time ON versions (file, at);
    CREATE INDEX versions_by_hash ON versions (hash);
    CREATE INDEX versions_by_author ON versions (author, file);
    CREATE TABLE intents (
        file INTEGER PRIMARY KEY REFERENCES files,
        hash TEXT NOT NULL,
        author TEXT NOT NULL,
        turn INTEGER
    );
    CREATE TABLE undos (
        id INTEGER PRIMARY KEY,
        batch INTEGER NOT NULL,
        file INTEGER NOT NULL REFERENCES files,
        hash TEXT,
        mode INTEGER,
        author TEXT NOT NULL,
        turn INTEGER,
        inferred INTEGER NOT NULL
    );
    CREATE INDEX undos_by_hash ON undos (hash);
    CREATE INDEX undos_by_author ON undos (author, batch);
    CREATE TABLE landed (
        path TEXT NOT NULL,
        head TEXT,
        since REAL NOT NULL,
        until REAL NOT NULL,
        author TEXT NOT NULL,
        name TEXT NOT NULL,
        lines BLOB NOT NULL
    );
    CREATE INDEX landed_by_path ON landed (path);

    CREATE TABLE reviews (card INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE, record TEXT NOT NULL);
    CREATE TABLE turns (
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        memory TEXT NOT NULL,
        PRIMARY KEY (card, turn)
    );

    CREATE TABLE worktrees (id INTEGER PRIMARY KEY, card INTEGER UNIQUE, record TEXT NOT NULL);

    CREATE TABLE spend (
        card INTEGER NOT NULL,
        day TEXT NOT NULL,
        model TEXT NOT NULL,
        cost REAL NOT NULL,
        input INTEGER NOT NULL,
        output INTEGER NOT NULL,
        unpriced INTEGER NOT NULL,
        PRIMARY KEY (day, model, card)
    );
    CREATE TABLE deleted_cards (id INTEGER PRIMARY KEY, title TEXT NOT NULL);

    CREATE TABLE conversations (
        session TEXT PRIMARY KEY,
        card INTEGER UNIQUE REFERENCES cards ON DELETE SET NULL,
        known INTEGER NOT NULL,
        record TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE secrets (
        environment TEXT NOT NULL,
        name TEXT NOT NULL,
        entry TEXT,
        grants TEXT NOT NULL,
        PRIMARY KEY (environment, name)
    );
    CREATE TABLE retired_secrets (entry TEXT PRIMARY KEY, name TEXT NOT NULL);
    """,
    """
    CREATE TABLE plans (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL UNIQUE,
        title TEXT NOT NULL,
        limits TEXT NOT NULL
    );
    CREATE TABLE plan_tasks (
        plan INTEGER NOT NULL REFERENCES plans ON DELETE CASCADE,
        place INTEGER NOT NULL,
        card INTEGER UNIQUE REFERENCES cards ON DELETE SET NULL,
        done INTEGER NOT NULL,
        definition TEXT NOT NULL,
        PRIMARY KEY (plan, place)
    );
    """,
    """
    ALTER TABLE cards ADD COLUMN after TEXT;
    ALTER TABLE cards ADD COLUMN awaiting INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX cards_with_prerequisites ON cards (id, after) WHERE after IS NOT NULL;
    CREATE INDEX cards_awaiting ON cards (place, id) WHERE awaiting;

    CREATE TABLE auto_runs (plan INTEGER PRIMARY KEY REFERENCES plans ON DELETE CASCADE, run TEXT NOT NULL);
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        step TEXT NOT NULL,
        words TEXT NOT NULL
    );
    CREATE INDEX steps_by_card ON steps (card, id);
    """,
    """
    CREATE TABLE firings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        firing TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE known_facts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        scope TEXT,
        pinned INTEGER NOT NULL,
        forgotten INTEGER NOT NULL,
        superseded_by INTEGER,
        at REAL NOT NULL,
        words TEXT NOT NULL
    );
    CREATE TABLE heard_facts (
        holder TEXT NOT NULL,
        fact INTEGER NOT NULL REFERENCES known_facts,
        card INTEGER REFERENCES cards ON DELETE CASCADE,
        stage TEXT NOT NULL,
        turn INTEGER NOT NULL,
        size INTEGER NOT NULL,
        PRIMARY KEY (holder, fact)
    );
    CREATE TABLE pads (key TEXT PRIMARY KEY, name TEXT NOT NULL, archived INTEGER NOT NULL);
    CREATE TABLE pad_revisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        pad TEXT NOT NULL REFERENCES pads,
        revision INTEGER NOT NULL,
        at REAL NOT NULL,
        author TEXT NOT NULL,
        words TEXT NOT NULL,
        UNIQUE (pad, revision)
    );
    """,
    "ALTER TABLE plan_tasks ADD dropped INTEGER NOT NULL DEFAULT 0",
    """
    CREATE TABLE arrivals (key TEXT PRIMARY KEY, card INTEGER NOT NULL, at REAL NOT NULL);
    CREATE TABLE held (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
        message TEXT NOT NULL
    );
    CREATE INDEX held_by_card ON held (card);
    CREATE TABLE pull_requests (
        card INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
        record TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE issues (
        node TEXT PRIMARY KEY,
        card INTEGER NOT NULL UNIQUE REFERENCES cards ON DELETE CASCADE,
        record TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE schedules (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        paused INTEGER NOT NULL DEFAULT 0,
        seen REAL,
        next REAL,
        record TEXT NOT NULL DEFAULT '{}'
    );
    CREATE TABLE schedule_times (
        schedule INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
        due REAL NOT NULL,
        PRIMARY KEY (schedule, due)
    ) WITHOUT ROWID;
    CREATE TABLE schedule_runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        schedule INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
        outcome TEXT NOT NULL DEFAULT '',
        record TEXT NOT NULL DEFAULT '{}'
    );
    CREATE INDEX schedule_runs_by_schedule ON schedule_runs (schedule);
    CREATE INDEX schedule_runs_by_outcome ON schedule_runs (outcome);
    """,
    """
    CREATE TABLE webhooks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        prompt TEXT NOT NULL,
        settings BLOB NOT NULL,
        digest BLOB NOT NULL,
        signing_key BLOB
    );
    CREATE TABLE webhook_runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        webhook INTEGER NOT NULL REFERENCES webhooks ON DELETE CASCADE,
        at REAL NOT NULL,
        once BLOB,
        delivery TEXT NOT NULL,
        words TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'waiting',
        card INTEGER,
        problem TEXT NOT NULL DEFAULT '',
        UNIQUE (webhook, once)
    );
    CREATE INDEX webhook_runs_by_state ON webhook_runs (webhook, state);
    """,
    """
    CREATE TABLE notices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        target TEXT NOT NULL,
        at REAL NOT NULL,
        notice TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE overwrites (
        id INTEGER PRIMARY KEY,
        file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        base BLOB,
        content BLOB,
        author TEXT NOT NULL,
        turn INTEGER,
        lagged INTEGER NOT NULL,
        guessed INTEGER NOT NULL
    );
    """,
)

WORDS = {
    "cards": ("words", "record"),
    "conversations": ("record",),
    "deleted_cards": ("title",),
    "firings": ("firing",),
    "happenings": ("text",),
    "held": ("message",),
    "inbox": ("text",),
    "items": ("words", "item"),
    "known_facts": ("words",),
    "landed": ("name",),
    "notices": ("notice",),
    "outbox": ("headline", "message"),
    "outsiders": ("record",),
    "pad_revisions": ("author", "words"),
    "plan_tasks": ("definition",),
    "plans": ("title",),
    "prompts": ("record",),
    "reviews": ("record",),
    "schedule_runs": ("record",),
    "schedules": ("record",),
    "steps": ("words",),
    "webhook_runs": ("delivery", "words", "problem"),
    "webhooks": ("prompt",),
}
"""The columns that hold what people, agents and commands said. Secrets are masked there."""

USER = (
    """
    CREATE TABLE trusted (root TEXT PRIMARY KEY, digest TEXT NOT NULL);
    CREATE TABLE ports (first INTEGER PRIMARY KEY, folder BLOB NOT NULL UNIQUE);
    CREATE TABLE limits (
        model TEXT PRIMARY KEY,
        until REAL NOT NULL,
        known INTEGER NOT NULL,
        strikes INTEGER NOT NULL
    );
    CREATE TABLE spend (
        day TEXT NOT NULL,
        model TEXT NOT NULL,
        cost REAL NOT NULL,
        input INTEGER NOT NULL,
        output INTEGER NOT NULL,
        unpriced INTEGER NOT NULL,
        PRIMARY KEY (day, model)
    );
    """,
    """
    CREATE TABLE folders (
        repository BLOB NOT NULL,
        path TEXT NOT NULL,
        card INTEGER NOT NULL,
        uid TEXT NOT NULL,
        access TEXT NOT NULL,
        PRIMARY KEY (repository, path, card)
    );
    """,
    """
    CREATE TABLE trusted_runs (root BLOB NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (root, digest));
    CREATE TABLE declined_runs (root BLOB PRIMARY KEY, digest TEXT NOT NULL);
    """,
)
