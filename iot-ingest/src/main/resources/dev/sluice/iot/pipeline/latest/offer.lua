-- Stores each sample that is newer than the one held for its point.
-- KEYS: the shard's hash. ARGV: id, time and sample of each point, id and sample after their lengths, packed into one
-- argument because the client spends far more on an argument than on its bytes.
-- A sample starts with a version byte and its time.
proceed_when_full(KEYS[1])

local read, packed, position = struct.unpack, ARGV[1], 1
local points, times, samples, count = {}, {}, {}, 0
while position <= #packed do
  count = count + 1
  points[count], times[count], samples[count], position = read('>Bc0dI4c0', packed, position)
end

local newer, n = {}, 0
for i, held in ipairs(redis.call('HMGET', KEYS[1], unpack(points))) do
  if not held or times[i] > read('>d', held, 2) then
    newer[n + 1], newer[n + 2], n = points[i], samples[i], n + 2
  end
end
if n > 0 then redis.call('HSET', KEYS[1], unpack(newer)) end
return {}
