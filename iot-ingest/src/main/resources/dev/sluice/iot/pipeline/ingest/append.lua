-- Appends entries to ingest shards. With no entries it only asks.
-- KEYS: stream, counters, sources and shares (the bytes that each tenant has pushed since the backlog was low) of each shard.
-- ARGV: a shard's limit in bytes, the tenant that pushes (or nothing), then for each shard its index, the number of its
-- entries, and name, count and data of each.
-- The name is the source of an entry that is appended again, and otherwise a random word for this script to make one of.
-- Returns for each shard 1 if the sender may append no more, the start of the new sources, and the last id.
local limit, tenant = tonumber(ARGV[1]), ARGV[2]

local function append(shard, first, last, stream, counters, sources, shares)
  if redis.call('HGET', counters, 'limit') ~= ARGV[1] then redis.call('HSET', counters, 'limit', ARGV[1]) end

  local prefix, id, start = string.format('%s:%013.0f:', shard, now()), '0-0', counter(counters, 'bytes')
  local position = start
  for i = first, last, 3 do
    local source, count, data = ARGV[i], ARGV[i + 1], ARGV[i + 2]
    if not string.find(source, ':') then source = prefix .. source end
    if not redis.call('ZSCORE', sources, source) then
      local offset = counter(counters, 'values')
      id = redis.call('XADD', stream, '*', 'offset', offset, 'count', count, 'position', position, 'source', source, 'data', data)
      redis.call('ZADD', sources, millis(id), source)
      redis.call('HINCRBY', counters, 'values', count)
      -- Redis spends about this much on an entry beside its data.
      position = redis.call('HINCRBY', counters, 'bytes', #data + 200)
    end
  end

  local backlog = position - counter(counters, 'trimmed')
  if backlog < limit / 4 then
    redis.call('DEL', shares)
  elseif tenant ~= '' and position > start then
    redis.call('HINCRBY', shares, tenant, position - start)
  end
  -- The last quarter is for those who didn't fill the rest.
  local full = backlog >= limit or (backlog >= 0.75 * limit and counter(shares, tenant) >= limit / 2)
  return {full and 1 or 0, prefix, id}
end

local replies, at = {}, 3
for key = 1, #KEYS, 4 do
  local last = at + 1 + 3 * ARGV[at + 1]
  replies[#replies + 1] = append(ARGV[at], at + 2, last, unpack(KEYS, key, key + 3))
  at = last + 1
end
return replies
