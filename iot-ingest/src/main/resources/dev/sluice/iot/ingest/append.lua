-- Appends entries to an ingest shard and returns the bytes that the shard now holds. With no entries it only asks.
-- KEYS: stream, counters. ARGV: the shard's limit in bytes, then count and data of each entry.
local stream, counters = KEYS[1], KEYS[2]

if redis.call('HGET', counters, 'limit') ~= ARGV[1] then redis.call('HSET', counters, 'limit', ARGV[1]) end
for i = 2, #ARGV, 2 do
  local count, data = ARGV[i], ARGV[i + 1]
  -- Redis spends about this much on an entry beside its data.
  local size = #data + 64
  local offset, position = counter(counters, 'values'), counter(counters, 'bytes')
  redis.call('XADD', stream, '*', 'offset', offset, 'count', count, 'position', position, 'data', data)
  redis.call('HINCRBY', counters, 'values', count)
  redis.call('HINCRBY', counters, 'bytes', size)
end
return {counter(counters, 'bytes') - counter(counters, 'trimmed')}
