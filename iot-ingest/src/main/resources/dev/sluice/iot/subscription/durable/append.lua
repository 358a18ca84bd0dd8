-- Appends entries to a subscription's stream, each source once, and wakes the pulls that wait on it.
-- Own arguments: wake-up channel, shard, its lease's epoch, then source, count, from, to and values of each entry.
-- An empty reply says that the shard has a later owner.
if is_superseded(counters, 'epoch' .. ARGV[3], ARGV[4]) then return {} end

local largest = 0
for i = 5, #ARGV, 5 do
  if not redis.call('ZSCORE', sources, ARGV[i]) then
    redis.call('XADD', stream, '*', 'version', 1, 'offset', counter(counters, 'values'),
      'count', ARGV[i + 1], 'from', ARGV[i + 2], 'to', ARGV[i + 3], 'values', ARGV[i + 4], 'source', ARGV[i])
    redis.call('HINCRBY', counters, 'values', ARGV[i + 1])
    redis.call('ZADD', sources, 0, ARGV[i])
    largest = math.max(largest, #ARGV[i + 4])
  end
end
-- It lets a reader bound its reply in bytes, which Redis counts in entries.
if largest > counter(counters, 'largest') then redis.call('HSET', counters, 'largest', largest) end
redis.call('PUBLISH', ARGV[2], '')
return {1}
