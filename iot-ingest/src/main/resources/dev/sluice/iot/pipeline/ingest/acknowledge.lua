-- Acknowledges a stage's entries. Own arguments: stage, then the ids.
-- Returns Redis's time, 1 if the stage has other entries pending, when the shard was last seen to be full, and the time
-- before which no source can come again.
local stage, limit = ARGV[2], counter(counters, 'limit')
if limit > 0 and counter(counters, 'bytes') - counter(counters, 'trimmed') >= 0.75 * limit then
  redis.call('HSET', counters, 'fullAt', now())
end

ensure_group(stream, stage)
for i = 3, #ARGV do redis.call('XACK', stream, stage, ARGV[i]) end
return {now(), #redis.call('XPENDING', stream, stage, '-', '+', 1), counter(counters, 'fullAt'), counter(counters, 'settled')}
