-- A busy point's UTC day, summed up by quarter hour. It can be built again from history_blocks.
CREATE TABLE history_summaries (
    point_id bigint  NOT NULL,
    day      integer NOT NULL,
    data     bytea   NOT NULL,
    PRIMARY KEY (point_id, day)
);
ALTER TABLE history_summaries ALTER data SET STORAGE EXTERNAL;
CREATE INDEX history_summaries_by_day ON history_summaries (day);

-- Blocks from from_at on have changed since the day was summed up. The point 0 stands for every point of the day.
CREATE TABLE history_unsummarized (
    point_id bigint      NOT NULL,
    day      integer     NOT NULL,
    from_at  bigint      NOT NULL,
    due_at   timestamptz NOT NULL,
    PRIMARY KEY (point_id, day)
);
CREATE INDEX history_unsummarized_by_due_time ON history_unsummarized (due_at);

-- A trigger, so that a node of an earlier release can't outdate a summary unnoticed. Today is summed up once an hour.
CREATE FUNCTION note_unsummarized() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    block_day integer := NEW.first_at / 86400000;
BEGIN
    INSERT INTO history_unsummarized AS known
    VALUES (NEW.point_id, block_day, NEW.first_at,
            now() + CASE WHEN to_timestamp(NEW.last_at / 1000) < now() - interval '1 hour'
                         THEN interval '5 seconds' ELSE interval '1 hour' END)
    ON CONFLICT (point_id, day) DO UPDATE
        SET from_at = excluded.from_at, due_at = least(known.due_at, excluded.due_at)
        WHERE excluded.from_at < known.from_at;
    RETURN NULL;
END
$$;
CREATE TRIGGER note_unsummarized AFTER INSERT ON history_blocks FOR EACH ROW EXECUTE FUNCTION note_unsummarized();

INSERT INTO history_unsummarized
SELECT 0, to_date(right(relname, 8), 'YYYYMMDD') - date '1970-01-01', 0, now()
FROM pg_inherits JOIN pg_class ON oid = inhrelid
WHERE inhparent = 'history_blocks'::regclass AND relname ~ '^history_blocks_[0-9]{8}$';

-- Values from from_at up to but not including to_at read as bad.
CREATE TABLE value_corrections (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    point_id   bigint      NOT NULL REFERENCES points ON DELETE CASCADE,
    from_at    bigint      NOT NULL,
    to_at      bigint      NOT NULL,
    reason     text        NOT NULL,
    created_by text        NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (point_id, from_at, to_at)
);

ALTER TABLE alarm_rules ADD COLUMN notify json NOT NULL DEFAULT '[]', ADD COLUMN time_zone text NOT NULL DEFAULT 'UTC';

-- An alarm about a whole device names no point, and its point_id is the device's id, negated.
ALTER TABLE alarms ALTER point DROP NOT NULL;

-- The polled devices that are not known to answer, while a rule looks for that.
CREATE TABLE offline_devices (
    device_id bigint PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
    since     timestamptz NOT NULL DEFAULT now()
);

-- The steps of a rule's notify that an alarm has yet to take. A row goes in the transaction that submits its message.
CREATE TABLE alarm_notices (
    rule_id  bigint      NOT NULL REFERENCES alarm_rules ON DELETE CASCADE,
    step     integer     NOT NULL,
    alarm_id uuid        NOT NULL REFERENCES alarms ON DELETE CASCADE,
    due_at   timestamptz NOT NULL,
    -- Why the last try to submit it was refused.
    error    text,
    retry_at timestamptz,
    PRIMARY KEY (rule_id, step, alarm_id)
);
CREATE INDEX alarm_notices_by_alarm ON alarm_notices (alarm_id);
CREATE INDEX alarm_notices_by_due_time ON alarm_notices (due_at);
