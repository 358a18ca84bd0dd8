-- A copy of each ingest entry, until every stage's work on it is in PostgreSQL.
CREATE TABLE ingest_journal (
    -- shard:time:random, which the entry keeps however often it is appended.
    source text COLLATE "C" PRIMARY KEY,
    count  integer NOT NULL,
    data   bytea   NOT NULL
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
ALTER TABLE ingest_journal ALTER data SET STORAGE EXTERNAL;

-- Every entry that entered the shard before this time is finished, and its effects are in this database.
CREATE TABLE ingest_progress (
    shard           integer PRIMARY KEY,
    finished_before bigint NOT NULL
) WITH (fillfactor = 20);
INSERT INTO ingest_progress SELECT generate_series(0, 3), 0;

-- A subscription is owed only the values that arrive after it was last saved.
ALTER TABLE point_subscriptions ADD changed_at timestamptz NOT NULL DEFAULT now();

-- What Redis held of a subscription at one moment. The scripts that save and restore it own the two JSON texts.
CREATE TABLE subscription_checkpoints (
    subscription_id  bigint PRIMARY KEY REFERENCES point_subscriptions ON DELETE CASCADE,
    head             text   NOT NULL,
    groups           text   NOT NULL,
    -- Offsets count the values appended to the subscription. The stream starts at this one.
    stream_start     bigint NOT NULL,
    -- Below this, values need not outlast the retention.
    removable_before bigint NOT NULL,
    archive_bytes    bigint NOT NULL
) WITH (fillfactor = 40);

-- Consecutive entries of a subscription's stream, compressed.
CREATE TABLE subscription_archive (
    subscription_id bigint NOT NULL REFERENCES point_subscriptions ON DELETE CASCADE,
    start_offset    bigint NOT NULL,
    end_offset      bigint NOT NULL,
    -- When the last of them entered the stream.
    appended_at     bigint NOT NULL,
    measured_from   bigint NOT NULL,
    measured_to     bigint NOT NULL,
    data            bytea  NOT NULL,
    PRIMARY KEY (subscription_id, end_offset)
) WITH (toast_tuple_target = 8160);
ALTER TABLE subscription_archive ALTER data SET STORAGE EXTERNAL;

-- A group's dead letters, and those that it has replayed and not yet acknowledged.
CREATE TABLE subscription_letters (
    subscription_id bigint NOT NULL,
    group_name      text   NOT NULL,
    kind            text   NOT NULL CHECK (kind IN ('dead', 'replays')),
    id_millis       bigint NOT NULL,
    id_sequence     bigint NOT NULL,
    data            bytea  NOT NULL,
    PRIMARY KEY (subscription_id, group_name, kind, id_millis, id_sequence),
    FOREIGN KEY (subscription_id, group_name) REFERENCES subscription_groups ON DELETE CASCADE
);

-- History that could not be decoded, kept apart for repair so that it holds up nothing.
CREATE TABLE history_damaged (
    set_aside_at timestamptz NOT NULL DEFAULT now(),
    origin       text        NOT NULL,
    error        text        NOT NULL,
    data         bytea       NOT NULL
);
