-- The line of the upload that each item starts on, or only the first if they follow each other. Null before this version.
ALTER TABLE task_chunks ADD source_lines text;

-- The latest failed attempts, each {at, errorCode, error}.
ALTER TABLE task_outcomes ADD failed_attempts jsonb;

ALTER TABLE task_groups
    -- The rows that were invalid at upload. They count as failed, and are never attempted.
    ADD invalid    integer NOT NULL DEFAULT 0,
    -- No call starts after this.
    ADD expires_at timestamptz;

-- These were cancelled, and then had their failed items retried.
UPDATE task_groups SET status = 'cancelled' WHERE status = 'completed' AND cancelled > 0;

-- The columns of a group that was uploaded as a table, as JSON.
CREATE TABLE task_sources (
    group_key bigint PRIMARY KEY REFERENCES task_groups ON DELETE CASCADE,
    layout    text NOT NULL
);

CREATE TABLE schedules (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id       bigint NOT NULL REFERENCES tenants,
    name            text NOT NULL,
    action          text NOT NULL,
    cron            text NOT NULL,
    time_zone       text NOT NULL,
    priority        smallint NOT NULL,
    expire_after_ms bigint NOT NULL,
    item_count      integer NOT NULL,
    -- A JSON array.
    items           text NOT NULL,
    saved_by        text NOT NULL,
    -- Null while it is disabled.
    next_at         timestamptz,
    stopped_because text,
    UNIQUE (tenant_id, name)
);
CREATE INDEX ON schedules (next_at);

CREATE TABLE schedule_runs (
    id              bigint GENERATED ALWAYS AS IDENTITY,
    schedule_id     bigint NOT NULL REFERENCES schedules ON DELETE CASCADE,
    due_at          timestamptz NOT NULL,
    task_group_id   uuid,
    skipped_because text,
    PRIMARY KEY (schedule_id, id)
);

-- A tenant that is being erased has lost its name and its keys, and its row goes last.
ALTER TABLE tenants ADD erasing_since timestamptz;
CREATE INDEX ON tenants (id) WHERE erasing_since IS NOT NULL;

-- The points of deleted devices, until their history and their latest values are gone too.
CREATE TABLE deleted_points (
    point_id   bigint PRIMARY KEY,
    device_id  bigint NOT NULL,
    tenant_id  bigint NOT NULL,
    deleted_at timestamptz NOT NULL DEFAULT now()
);
