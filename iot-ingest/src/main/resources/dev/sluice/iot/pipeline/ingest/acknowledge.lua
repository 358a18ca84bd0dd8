-- Acknowledges a reader's entries. Own arguments: its group, then the ids.
-- Returns Redis's time, how many other entries it has pending, when the shard was last seen to be full, the time before
-- which no source can come again, and the time before which entries are repeats (see rewind.lua).
local group, limit = ARGV[2], counter(counters, 'limit')
if limit > 0 and counter(counters, 'bytes') - counter(counters, 'trimmed') >= 0.75 * limit then
  redis.call('HSET', counters, 'fullAt', now())
end

ensure_group(stream, group)
for i = 3, #ARGV, 1000 do redis.call('XACK', stream, group, unpack(ARGV, i, math.min(i + 999, #ARGV))) end
return {now(), redis.call('XPENDING', stream, group)[1], counter(counters, 'fullAt'), counter(counters, 'settled'), counter(counters, 'repeats')}
