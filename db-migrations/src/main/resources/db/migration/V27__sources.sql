ALTER TABLE task_groups
    ADD source text,
    -- The group whose succeeded items it takes.
    ADD after_id uuid,
    ADD load_error text;
CREATE INDEX task_groups_following ON task_groups (after_id) WHERE after_id IS NOT NULL AND open;

-- A group's load, until its execution has ended.
CREATE TABLE task_loads (
    group_key bigint PRIMARY KEY REFERENCES task_groups (key) ON DELETE CASCADE,
    tenant_id bigint      NOT NULL,
    params    text        NOT NULL,
    -- Whose credentials it began with.
    account   text,
    -- The reader's ExecutionContext after the last page that was stored.
    context   bytea,
    failures  integer     NOT NULL DEFAULT 0,
    -- Goes up with each claim, which fences the one before.
    turn      bigint      NOT NULL DEFAULT 0,
    claimed   boolean     NOT NULL DEFAULT false,
    -- The end of a claim's term, or of a wait.
    free_at   timestamptz NOT NULL DEFAULT now()
);

-- With a source, items holds its parameters.
ALTER TABLE schedules ADD source text;

ALTER TABLE task_outcomes ADD kept text;
