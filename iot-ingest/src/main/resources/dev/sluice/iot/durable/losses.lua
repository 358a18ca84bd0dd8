-- Shared by the scripts that can drop a group's values.

-- Counts an entry as dropped, and widens the gap that the group's next pull reports.
local function record_loss(ledger, entry)
  local from, to = unpack(redis.call('HMGET', ledger, 'gapFrom', 'gapTo'))
  redis.call('HSET', ledger,
    'gapFrom', math.min(tonumber(from or entry.from), tonumber(entry.from)),
    'gapTo', math.max(tonumber(to or entry.to), tonumber(entry.to)))
  redis.call('HINCRBY', ledger, 'gapCount', entry.count)
  redis.call('HINCRBY', ledger, 'dropped', entry.count)
end

-- Copies an entry to a group's dead letters, and drops the oldest of those past `max_backlog` values.
local function add_dead_letter(ledger, dead, entry, deliveries, max_backlog)
  redis.call('XADD', dead, '*', 'deliveries', deliveries,
    'count', entry.count, 'from', entry.from, 'to', entry.to, 'values', entry.values)
  local kept = redis.call('HINCRBY', ledger, 'deadValues', entry.count)
  while kept > max_backlog and redis.call('XLEN', dead) > 1 do
    local oldest_id, oldest = entry_from(dead, '-')
    record_loss(ledger, oldest)
    redis.call('XTRIM', dead, 'MINID', successor(oldest_id))
    kept = redis.call('HINCRBY', ledger, 'deadValues', -oldest.count)
  end
end
