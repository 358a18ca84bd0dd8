-- A group of writes that is paused or cancelled. No write of it is taken while it has a row here.
CREATE TABLE point_write_holds (
    group_id uuid PRIMARY KEY,
    held_at  timestamptz NOT NULL DEFAULT now()
);

-- A hold ends a write's attempt early. Unlike a failure, that doesn't make the next attempt a retry.
ALTER TABLE point_writes ADD withdrawn boolean NOT NULL DEFAULT false;

-- True from a pause or a cancel until the action's own queue has said what it did with the group's items.
ALTER TABLE task_groups ADD settling boolean NOT NULL DEFAULT false;

-- Takes from each action the tenants that were deleted after it was last saved, so that a namesake can't inherit it.
DO $$
DECLARE
    stale record;
    list  text;
BEGIN
    FOR stale IN
        SELECT DISTINCT a.name AS action, substr(gone.target, length('/admin/tenants/') + 1) AS tenant
        FROM bulk_actions a, audit_log gone
        WHERE gone.action = 'DELETE' AND gone.target ~ '^/admin/tenants/[^/]+$'
          AND NOT EXISTS (SELECT FROM tenants WHERE '/admin/tenants/' || name = gone.target)
          AND NOT EXISTS (SELECT FROM audit_log saved WHERE saved.id > gone.id AND saved.target = '/admin/actions/' || a.name)
    LOOP
        SELECT substring(registration FROM '"tenants":(\[[^]]*])') INTO list FROM bulk_actions WHERE name = stale.action;
        UPDATE bulk_actions
        SET registration = regexp_replace(registration, '"tenants":\[[^]]*]', '"tenants":' || (list::jsonb - stale.tenant)::text)
        WHERE name = stale.action AND list IS NOT NULL;
    END LOOP;
END $$;
