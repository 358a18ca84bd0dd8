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
