-- When each group of writes first started. That is its place in the order, however much later it is retried.
CREATE TABLE point_write_groups (
    id         uuid PRIMARY KEY,
    started_at timestamptz NOT NULL
);
CREATE INDEX ON point_write_groups (started_at);

-- A worker leaves a write here, and the poller that owns the device carries it out. Values are JSON text.
CREATE TABLE point_writes (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    group_id   uuid        NOT NULL,
    item_index integer     NOT NULL,
    started_at timestamptz NOT NULL,
    actor      text        NOT NULL,
    device_id  bigint      NOT NULL REFERENCES devices ON DELETE CASCADE,
    point_id   bigint      NOT NULL REFERENCES points ON DELETE CASCADE,
    -- A JSON null releases the priority.
    value      text        NOT NULL,
    priority   integer     NOT NULL,
    expires_at timestamptz NOT NULL,
    -- The earlier of expires_at and the end of this attempt.
    deadline   timestamptz NOT NULL,
    status     text        NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'succeeded', 'failed')),
    retried    boolean     NOT NULL DEFAULT false,
    -- Set before the write is sent: until then it may be on its way.
    busy_until timestamptz,
    -- Stored before the first sending and then kept, since a retry would read back the write's own value.
    previous   text,
    read_back  text,
    error_code text,
    error      text,
    UNIQUE (group_id, item_index)
);
CREATE INDEX ON point_writes (device_id, started_at) WHERE status = 'pending';
CREATE INDEX ON point_writes (point_id, priority, started_at);
CREATE INDEX ON point_writes (deadline);

-- The newest write that was let out, for each point and priority. No older one is sent after it.
CREATE TABLE point_write_marks (
    point_id   bigint      NOT NULL REFERENCES points ON DELETE CASCADE,
    priority   integer     NOT NULL,
    started_at timestamptz NOT NULL,
    group_id   uuid        NOT NULL,
    item_index integer     NOT NULL,
    -- Until then, unless the device has confirmed it, that write could still overtake the next.
    busy_until timestamptz NOT NULL,
    PRIMARY KEY (point_id, priority)
);
