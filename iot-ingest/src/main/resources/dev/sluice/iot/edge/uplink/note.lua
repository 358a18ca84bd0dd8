-- Notes accepted parcels, and forgets the oldest.
-- KEYS: the site's sorted set. ARGV: how many to keep, for how many seconds, the time, and the parcels' ids.
for i = 4, #ARGV do
  redis.call('ZADD', KEYS[1], ARGV[3], ARGV[i])
end
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[1] - 1)
redis.call('EXPIRE', KEYS[1], ARGV[2])
return {}
