create table bulk_actions (
    name         text primary key,
    -- The registration as the admin route takes it, secret included.
    registration text not null
);

create table bulk_resources (
    resource_key    text primary key,
    rate_per_second double precision,
    max_concurrency integer,
    paused          boolean not null
);

create table bulk_partitioning (
    only_row    boolean primary key default true check (only_row),
    count       integer not null,
    min_workers integer not null,
    max_workers integer not null
);
insert into bulk_partitioning (count, min_workers, max_workers) values (4, 8, 256);

create table scaling_decisions (
    id           bigint generated always as identity primary key,
    at           timestamptz not null default now(),
    partition    integer not null,
    from_workers integer not null,
    to_workers   integer not null,
    reason       text not null
);

-- Items are written under a key before their group exists, so the key comes from a sequence of its own.
create sequence task_group_keys;

create table task_groups (
    key             bigint primary key,
    id              uuid not null unique,
    tenant_id       bigint not null references tenants,
    name            text,
    action          text not null,
    partition       integer not null,
    priority        smallint not null,
    batch_size      integer not null,
    status          text not null,
    waiting_reason  text,
    round           integer not null default 1,
    total           integer not null,
    succeeded       integer not null default 0,
    failed          integer not null default 0,
    cancelled       integer not null default 0,
    -- True from the launch of a Spring Batch execution until its end has been recorded.
    executing       boolean not null default false,
    submitted_by    text not null,
    idempotency_key text,
    fingerprint     text,
    created_at      timestamptz not null default now(),
    start_at        timestamptz,
    started_at      timestamptz,
    finished_at     timestamptz,
    check (succeeded + failed + cancelled <= total)
) with (fillfactor = 80);
create unique index on task_groups (tenant_id, idempotency_key) where idempotency_key is not null;
create index on task_groups (tenant_id, key);
create index on task_groups (status, key);
create index on task_groups (partition, status) where finished_at is null or executing;
create index on task_groups (tenant_id) where finished_at is null;
create index on task_groups (finished_at) where finished_at is not null;

-- A key whose items belong to no group: an upload in progress, or what a failed upload or a purge has left to delete.
create table task_uploads (
    key             bigint primary key,
    tenant_id       bigint not null,
    idempotency_key text,
    -- Null once the upload has been given up.
    alive_at        timestamptz,
    unique (tenant_id, idempotency_key)
);

-- Consecutive items as NDJSON. They never change.
create table task_chunks (
    group_key   bigint not null,
    first_index integer not null,
    item_count  integer not null,
    items       text not null,
    primary key (group_key, first_index)
);

do $$
begin
    alter table task_chunks alter items set compression lz4;
exception when feature_not_supported then
    -- The other method, pglz, would take longer than the rest of an upload.
    alter table task_chunks alter items set storage external;
end $$;

create type item_status as enum ('pending', 'succeeded', 'failed', 'cancelled');

-- An item has no row until it has been attempted. A pending row waits for another attempt.
create table task_outcomes (
    group_key      bigint not null,
    item_index     integer not null,
    status         item_status not null,
    attempts       integer not null,
    error_code     text,
    error          text,
    response       text,
    -- Epoch milliseconds.
    due_at         bigint,
    deferred_since bigint,
    primary key (group_key, item_index)
);
create index on task_outcomes (group_key, status, item_index) where status <> 'succeeded';

create table task_group_rounds (
    group_key       bigint not null references task_groups on delete cascade,
    round           integer not null,
    job_instance_id bigint not null unique references batch_job_instance on delete cascade,
    primary key (group_key, round)
);
