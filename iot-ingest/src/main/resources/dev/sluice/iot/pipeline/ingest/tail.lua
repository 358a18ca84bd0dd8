-- Reads a shard without a group, so without holding its entries back.
-- KEYS: stream and counters. ARGV: the last id that was read, or nothing to ask only where the stream ends.
-- Returns the number of values ever appended, the last id, and then id, offset, count and data of some further entries.
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
local reply = {counter(KEYS[2], 'values'), last and last[1] or '0-0'}
for _, entry in ipairs(ARGV[1] and redis.call('XRANGE', KEYS[1], successor(ARGV[1]), '+', 'COUNT', 32) or {}) do
  local fields = as_map(entry[2])
  reply[#reply + 1] = {entry[1], fields.offset or 0, fields.count or 0, fields.data or ''}
end
return reply
