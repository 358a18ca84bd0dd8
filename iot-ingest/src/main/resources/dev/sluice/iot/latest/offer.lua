-- Stores each sample that is newer than the one held for its point.
-- KEYS: the shard's hash. ARGV: point id and sample of each. A sample starts with a version byte and its time.
local points = {}
for i = 1, #ARGV, 2 do points[#points + 1] = ARGV[i] end

local newer = {}
for i, held in ipairs(redis.call('HMGET', KEYS[1], unpack(points))) do
  local offered = ARGV[2 * i]
  if not held or struct.unpack('>d', offered, 2) > struct.unpack('>d', held, 2) then
    newer[#newer + 1] = points[i]
    newer[#newer + 1] = offered
  end
end
if #newer > 0 then redis.call('HSET', KEYS[1], unpack(newer)) end
return {}
