-- Notes what PostgreSQL has recorded as finished, and removes the oldest of that.
-- Own arguments: the time and the position before which all is finished, the time before which no source can come again,
-- and the times before which entries and sources may go.
redis.call('HSET', counters, 'finished', ARGV[2], 'trimmed', math.min(tonumber(ARGV[3]), counter(counters, 'bytes')), 'settled', ARGV[4])
redis.call('XTRIM', stream, 'MINID', ARGV[5])
redis.call('ZREMRANGEBYSCORE', sources, '-inf', '(' .. ARGV[6])
return {1}
