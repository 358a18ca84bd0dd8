-- Shared by the scripts that can drop a group's values.

-- Counts values as dropped, and widens the gap that the group's next pull reports.
local function record_loss(group, lost)
  local from, to = unpack(redis.call('HMGET', group.ledger, 'gapFrom', 'gapTo'))
  redis.call('HSET', group.ledger,
    'gapFrom', math.min(tonumber(from or lost.from), tonumber(lost.from)),
    'gapTo', math.max(tonumber(to or lost.to), tonumber(lost.to)))
  redis.call('HINCRBY', group.ledger, 'gapCount', lost.count)
  redis.call('HINCRBY', group.ledger, 'dropped', lost.count)
end

-- Takes the values below `offset` out of a group's ranges, as lost. They were measured from `from` to `to`.
local function drop_owed(group, ranges, offset, from, to)
  while ranges[1] and ranges[1].from < offset do
    local range = ranges[1]
    record_loss(group, {count = math.min(range.to, offset) - range.from, from = from, to = to})
    if range.to > offset then range.from = offset else table.remove(ranges, 1) end
  end
end

-- Copies an entry to a group's dead letters, and drops the oldest of those past `max_backlog` values.
local function add_dead_letter(group, entry, deliveries, max_backlog)
  redis.call('XADD', group.dead, '*', 'deliveries', deliveries,
    'count', entry.count, 'from', entry.from, 'to', entry.to, 'values', entry.values)
  weigh(group, 'letterBytes', entry, 1)
  local kept = redis.call('HINCRBY', group.ledger, 'deadValues', entry.count)
  while kept > max_backlog and redis.call('XLEN', group.dead) > 1 do
    local oldest_id, oldest = entry_from(group.dead, '-')
    record_loss(group, oldest)
    redis.call('XTRIM', group.dead, 'MINID', successor(oldest_id))
    note_removed(group, 'dead', oldest_id)
    weigh(group, 'letterBytes', oldest, -1)
    kept = redis.call('HINCRBY', group.ledger, 'deadValues', -oldest.count)
  end
end
