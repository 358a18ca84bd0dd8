-- How often the group was resumed past its limit of failures.
ALTER TABLE task_groups ADD allowance integer NOT NULL DEFAULT 0;
