-- Stretches of a point's day in which values came late, until what depends on them has been worked out again from history.
CREATE TABLE late_spans (
    -- The shard whose alarms it concerns, or -1 for a calculated point.
    owner    smallint NOT NULL,
    -- A taken row no longer changes, so what is noted meanwhile is not lost with it.
    taken    boolean NOT NULL DEFAULT false,
    rule_id  bigint NOT NULL,
    point_id bigint NOT NULL,
    day      integer NOT NULL,
    from_at  bigint NOT NULL,
    to_at    bigint NOT NULL,
    breach   boolean NOT NULL,
    first_noted_at timestamptz NOT NULL DEFAULT now(),
    noted_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, taken, rule_id, point_id, day)
);

ALTER TABLE alarm_rules ADD active_during text, ADD message text;

ALTER TABLE alarms
    -- For the alarm of a whole site.
    ADD site text,
    -- Kept from people, because of the alarm held_by or, without one, until its device has been heard from.
    ADD held boolean NOT NULL DEFAULT false,
    ADD held_by uuid,
    -- Late values showed that it was none.
    ADD withdrawn boolean NOT NULL DEFAULT false,
    ADD recorded_at timestamptz NOT NULL DEFAULT now();
CREATE INDEX alarms_held ON alarms (id) WHERE held AND (held_by IS NULL OR cleared_at IS NULL);
CREATE INDEX alarms_by_cause ON alarms (held_by) WHERE held_by IS NOT NULL;

ALTER TABLE alarm_notices
    -- raised, late or cleared. One of the last is due at infinity until its alarm clears.
    ADD kind text NOT NULL DEFAULT 'raised',
    -- It has waited for its step's hours.
    ADD deferred boolean NOT NULL DEFAULT false;

-- The digest of a calculated point's expression and inputs, and the measurement time from which it has had them.
CREATE TABLE calculated_points (
    point_id   bigint PRIMARY KEY REFERENCES points ON DELETE CASCADE,
    digest     text NOT NULL,
    started_at bigint NOT NULL,
    -- Whether it had others before.
    changed    boolean NOT NULL DEFAULT false
);
