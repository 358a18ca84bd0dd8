ALTER TABLE task_groups
    -- It was made open. Its first round runs only the slices that appends have left.
    ADD grows boolean NOT NULL DEFAULT false,
    ADD open boolean NOT NULL DEFAULT false,
    -- Nothing runs while it is open.
    ADD held boolean NOT NULL DEFAULT false,
    ADD closed_reason text,
    ADD unique_by text,
    ADD window_hours text,
    ADD time_zone text,
    -- Set while it waits for its window.
    ADD window_opens_at timestamptz,
    DROP waits_for,
    DROP attend_at;

ALTER TABLE task_groups
    -- The partition that is to start it, or -1 for any. Null unless it waits for that.
    ADD waits_for integer GENERATED ALWAYS AS (
        CASE WHEN executing OR status NOT IN ('queued', 'running') OR window_opens_at IS NOT NULL THEN NULL
             WHEN open AND (held OR total = succeeded + failed) THEN NULL
             WHEN (total > 1000 OR grows) AND order_by IS NULL THEN -1
             ELSE partition END) STORED,
    -- When its partition is to queue it, or to settle its pause or cancel.
    ADD attend_at timestamptz GENERATED ALWAYS AS (
        CASE WHEN status = 'scheduled' THEN start_at
             WHEN executing OR finished_at IS NOT NULL THEN NULL
             WHEN status = 'cancelled' OR status = 'paused' AND settling THEN created_at
             WHEN status <> 'paused' THEN window_opens_at END) STORED;

DROP INDEX task_groups_shared;
CREATE INDEX task_groups_shared ON task_groups (key) WHERE executing AND (total > 1000 OR grows);
CREATE INDEX task_groups_lines ON task_groups (waits_for, tenant_id, action, size_class, priority DESC, key) WHERE waits_for IS NOT NULL;
CREATE INDEX task_groups_to_attend ON task_groups (partition, attend_at) WHERE attend_at IS NOT NULL;
CREATE INDEX task_groups_still_open ON task_groups (created_at) WHERE open;

CREATE TABLE task_appends (
    group_key       bigint NOT NULL REFERENCES task_groups (key) ON DELETE CASCADE,
    idempotency_key text   NOT NULL,
    fingerprint     text   NOT NULL,
    PRIMARY KEY (group_key, idempotency_key)
);

-- A digest of each item's unique_by field. These rows come and go with the item's chunk.
CREATE TABLE task_item_digests (
    group_key  bigint  NOT NULL,
    item_index integer NOT NULL,
    digest     uuid    NOT NULL,
    PRIMARY KEY (group_key, item_index)
);
CREATE INDEX task_item_digests_by_digest ON task_item_digests (group_key, digest, item_index);
