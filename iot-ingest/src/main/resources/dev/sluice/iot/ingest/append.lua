-- Appends entries to an ingest shard. With no entries it only asks.
-- KEYS: stream, counters, sources. ARGV: the shard's limit in bytes, the shard, then name, count and data of each entry.
-- The name is the source of an entry that is appended again, and otherwise a random word for this script to make one of.
-- Returns the bytes of unfinished entries, the start of the new sources, and the last id.
local stream, counters, sources = KEYS[1], KEYS[2], KEYS[3]
if ARGV[1] ~= '' and redis.call('HGET', counters, 'limit') ~= ARGV[1] then redis.call('HSET', counters, 'limit', ARGV[1]) end

local prefix, id = string.format('%s:%013.0f:', ARGV[2], now()), '0-0'
for i = 3, #ARGV, 3 do
  local source, count, data = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  if not string.find(source, ':') then source = prefix .. source end
  if not redis.call('ZSCORE', sources, source) then
    local offset, position = counter(counters, 'values'), counter(counters, 'bytes')
    id = redis.call('XADD', stream, '*', 'offset', offset, 'count', count, 'position', position, 'source', source, 'data', data)
    redis.call('ZADD', sources, millis(id), source)
    redis.call('HINCRBY', counters, 'values', count)
    -- Redis spends about this much on an entry beside its data.
    redis.call('HINCRBY', counters, 'bytes', #data + 200)
  end
end
return {counter(counters, 'bytes') - counter(counters, 'trimmed'), prefix, id}
