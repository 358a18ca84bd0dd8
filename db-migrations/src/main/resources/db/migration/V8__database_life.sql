-- A life of the database ends with each restart, failover or restore, after which the latest commits may be gone. Redis,
-- spools and caches may still hold the ids that they gave out, so every life starts its sequences above all earlier ones.
CREATE TABLE database_life (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- When the server started, and which of its databases this is.
    server     text   NOT NULL,
    -- The row's own transaction id. A restored copy has another.
    written_by text   NOT NULL,
    first_id   bigint NOT NULL
);
INSERT INTO database_life (server, written_by, first_id) VALUES ('', '', 0);

-- The sequences whose ids are held outside the database.
CREATE VIEW life_sequences AS
SELECT name::regclass AS sequence FROM unnest(ARRAY[
    'lease_epochs', 'task_group_keys', 'batch_job_instance_seq', 'batch_job_execution_seq', 'batch_step_execution_seq',
    'tenants_id_seq', 'outbox_id_seq', 'devices_id_seq', 'points_id_seq', 'poller_questions_id_seq',
    'point_subscriptions_id_seq', 'alarm_rules_id_seq', 'point_writes_id_seq']) name;

-- Returns the first id of the present life, and begins that life if nobody has. Every new connection calls it first.
CREATE FUNCTION current_life() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    here text := extract(epoch FROM pg_postmaster_start_time()) || ' '
        || (SELECT oid FROM pg_database WHERE datname = current_database());
    life bigint;
BEGIN
    -- The second look is under the lock, since another connection may have been quicker.
    FOR look IN 1..2 LOOP
        SELECT first_id INTO life FROM database_life
        WHERE server = here AND written_by = xmin::text
          AND first_id <= ALL (SELECT coalesce(pg_sequence_last_value(sequence), 0) FROM life_sequences);
        IF FOUND THEN
            RETURN life;
        END IF;
        PERFORM pg_advisory_xact_lock(hashtextextended('sluice database life', 0));
    END LOOP;

    -- Microseconds since 2020: no life gives out ids as fast as those pass, and they stay exact in Lua and JavaScript.
    UPDATE database_life SET server = here, written_by = (pg_current_xact_id()::text::bigint % 4294967296)::text,
        first_id = greatest(
            (extract(epoch FROM clock_timestamp() - '2020-01-01 00:00Z') * 1000000)::bigint,
            (SELECT max(pg_sequence_last_value(sequence)) + 1 FROM life_sequences))
    RETURNING first_id INTO life;
    IF NOT FOUND THEN
        RAISE 'the database is being restored' USING ERRCODE = 'cannot_connect_now';
    END IF;
    PERFORM setval(sequence, life) FROM life_sequences;
    -- Every cache adds this to its version, which so never goes back.
    INSERT INTO config_versions VALUES ('life', life) ON CONFLICT (topic) DO UPDATE SET version = life;
    RETURN life;
END $$;

SELECT current_life();
