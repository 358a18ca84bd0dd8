-- A tenant's pushed values as a debt that its quota pays off. A push is taken unless the debt is past the burst already.
-- KEYS: the tenant's hash. ARGV: values a second, the burst in seconds, and the push's values, or 0 only to ask.
-- Returns the milliseconds to wait, or 0 if it was taken, and the values a second of the last whole slot.
local SLOT = 5
local rate, burst, values = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now, slot = time[1] + time[2] / 1e6, math.floor(time[1] / SLOT)

local held = redis.call('HMGET', KEYS[1], 'debt', 'at', 'slot', 'counted', 'before')
local debt = math.max((held[1] or 0) - rate * math.max(now - (held[2] or now), 0), 0)
local slots_passed = slot - (held[3] or slot)
local counted = slots_passed == 0 and tonumber(held[4]) or 0
local before = tonumber(({[0] = held[5], [1] = held[4]})[slots_passed] or 0)

local wait = 0
if debt >= rate * burst then
  wait = rate > 0 and 1 + 1000 * (debt - rate * burst) / rate or 60000
elseif values > 0 then
  redis.call('HSET', KEYS[1], 'debt', debt + values, 'at', now, 'slot', slot, 'counted', counted + values, 'before', before)
  redis.call('EXPIRE', KEYS[1], 86400)
end
return {wait, before / SLOT}
