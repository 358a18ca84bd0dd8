-- Shared by the scripts that compare Redis with a checkpoint. Their first own argument is its head:
--   sequence, token   set in `counters` by the save that made it
--   last, values      the id of the last entry that it covers, and the offset after that
--   cursors           for each group, the last dead letter, replay and removal that it covers
--   settled           for each shard, the source below which none can come again
--   digest            of what a save would store
local head = cjson.decode(ARGV[2])

-- Redis is ahead after a save that wasn't committed, or when PostgreSQL has gone back. It then has more, not less.
local function has_lost_data()
  local sequence = counter(counters, 'sequence')
  if sequence ~= head.sequence then return sequence < head.sequence end
  return sequence > 0 and redis.call('HGET', counters, 'token') ~= head.token
end

local function digest()
  local positions, parts = groups_of(stream), {counter(counters, 'values'), redis.call('XLEN', stream)}
  for _, group in ipairs(configured) do
    local position = positions[group.name] or {}
    local ledger = redis.call('HMGET', group.ledger, 'owed', 'dropped', 'gapCount', 'deadValues', 'replayedValues')
    parts[#parts + 1] = cjson.encode({group.name, position['last-delivered-id'] or '', position.pending or 0, ledger,
      redis.call('XLEN', group.catch_up), redis.call('XLEN', group.replays), redis.call('ZCARD', group.delays),
      redis.call('XREVRANGE', group.removed, '+', '-', 'COUNT', 1)})
  end
  return redis.sha1hex(table.concat(parts, ' '))
end
