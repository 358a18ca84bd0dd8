-- Stores each sample that is newer than the one held for its point.
-- KEYS: the shard's hash. ARGV: point id and sample of each point, each after its length, packed into one argument
-- because the client spends far more on an argument than on its bytes. A sample starts with a version byte and its time.
proceed_when_full(KEYS[1])

local points, samples, packed, position = {}, {}, ARGV[1], 1
while position <= #packed do
  local i = #points + 1
  points[i], samples[i], position = struct.unpack('>Bc0I4c0', packed, position)
end

local newer, n = {}, 0
for i, held in ipairs(redis.call('HMGET', KEYS[1], unpack(points))) do
  if not held or struct.unpack('>d', samples[i], 2) > struct.unpack('>d', held, 2) then
    newer[n + 1], newer[n + 2], n = points[i], samples[i], n + 2
  end
end
if n > 0 then redis.call('HSET', KEYS[1], unpack(newer)) end
return {}
