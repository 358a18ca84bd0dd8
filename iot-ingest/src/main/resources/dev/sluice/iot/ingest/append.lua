-- Appends entries to an ingest shard. With no entries it only asks.
-- KEYS: stream, counters, sources, shares (the bytes that each tenant has pushed since the backlog was low).
-- ARGV: the shard's limit in bytes, the shard, the tenant that pushes (or nothing), then name, count and data of each entry.
-- The name is the source of an entry that is appended again, and otherwise a random word for this script to make one of.
-- Returns 1 if the sender may append no more, the start of the new sources, and the last id.
local stream, counters, sources, shares = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local limit, tenant = tonumber(ARGV[1]), ARGV[3]
if redis.call('HGET', counters, 'limit') ~= ARGV[1] then redis.call('HSET', counters, 'limit', ARGV[1]) end

local prefix, id, start = string.format('%s:%013.0f:', ARGV[2], now()), '0-0', counter(counters, 'bytes')
for i = 4, #ARGV, 3 do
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

local added, backlog = counter(counters, 'bytes') - start, counter(counters, 'bytes') - counter(counters, 'trimmed')
if backlog < limit / 4 then
  redis.call('DEL', shares)
elseif tenant ~= '' and added > 0 then
  redis.call('HINCRBY', shares, tenant, added)
end
-- The last quarter is for those who didn't fill the rest.
local full = backlog >= limit or (backlog >= 0.75 * limit and counter(shares, tenant) >= limit / 2)
return {full and 1 or 0, prefix, id}
