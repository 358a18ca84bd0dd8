-- Appends entries to an ingest shard. With no entries it only asks.
-- KEYS: stream, counters, sources and shares (the bytes that each tenant has pushed since the backlog was low).
-- ARGV: the shard's index, its limit in bytes, the tenant that pushes (or nothing), then name, count and data of each entry.
-- The name is the source of an entry that is appended again, and otherwise a random word for this script to make one of.
-- Returns 1 if the sender may append no more, the start of the new sources, and the last id.
local stream, counters, sources, shares = unpack(KEYS)
local limit, tenant = tonumber(ARGV[2]), ARGV[3]
local held = redis.call('HMGET', counters, 'values', 'bytes', 'trimmed')
local offset, start = tonumber(held[1] or 0), tonumber(held[2] or 0)

local prefix, id, position = string.format('%s:%013.0f:', ARGV[1], now()), '0-0', start
for i = 4, #ARGV, 3 do
  local source, count, data = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  local is_new = not string.find(source, ':')
  if is_new then source = prefix .. source end
  if is_new or not redis.call('ZSCORE', sources, source) then
    id = redis.call('XADD', stream, '*', 'offset', offset, 'count', count, 'position', position, 'source', source, 'data', data)
    redis.call('ZADD', sources, millis(id), source)
    -- Redis spends about this much on an entry beside its data.
    offset, position = offset + count, position + #data + 200
  end
end
redis.call('HSET', counters, 'limit', limit, 'values', offset, 'bytes', position)

local backlog = position - (held[3] or 0)
if backlog < limit / 4 then
  redis.call('DEL', shares)
elseif tenant ~= '' and position > start then
  redis.call('HINCRBY', shares, tenant, position - start)
end
-- The last quarter is for those who didn't fill the rest.
local full = backlog >= limit or (backlog >= 0.75 * limit and counter(shares, tenant) >= limit / 2)
return {full and 1 or 0, prefix, id}
