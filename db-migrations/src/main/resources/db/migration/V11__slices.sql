-- The unfinished ranges of a group's items in its present round. An open group with no row here is free as a whole.
CREATE TABLE task_slices (
    group_key      bigint NOT NULL REFERENCES task_groups ON DELETE CASCADE,
    first_index    integer NOT NULL,
    end_index      integer NOT NULL,
    -- Null while the slice is free. The columns below are about the partition's present run of it.
    partition      integer,
    started_at     timestamptz,
    step_id        bigint,
    waiting_reason text,
    read           integer NOT NULL DEFAULT 0,
    succeeded      integer NOT NULL DEFAULT 0,
    failed         integer NOT NULL DEFAULT 0,
    PRIMARY KEY (group_key, first_index)
) WITH (fillfactor = 50);

-- The groups that any partition may help with.
CREATE INDEX ON task_groups (key) WHERE finished_at IS NULL AND total > 1000;

-- During an upgrade, a 0.1.0 node that takes a partition clears `executing`, and would then run a group beside its slices.
CREATE FUNCTION keep_executing_while_slices_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.executing := EXISTS (SELECT FROM task_slices WHERE group_key = NEW.key AND partition IS NOT NULL);
    RETURN NEW;
END $$;

CREATE TRIGGER keep_executing BEFORE UPDATE OF executing ON task_groups FOR EACH ROW
    WHEN (OLD.executing AND NOT NEW.executing AND NEW.finished_at IS NULL) EXECUTE FUNCTION keep_executing_while_slices_run();
