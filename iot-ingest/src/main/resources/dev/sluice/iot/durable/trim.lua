-- Trims a subscription's stream: what is past the retention and needed by no group, then what exceeds maxBacklog.
-- A group that still needs the latter gets it from the archive, unless it is past the retention too.
-- Own arguments: retention, maxBacklog. Returns 1 if there is more to trim.
local expired_before, max_backlog = math.max(now() - ARGV[2], 0), tonumber(ARGV[3])
local positions = groups_of(stream)

local floor = string.format('%.0f-0', expired_before)
for _, group in ipairs(configured) do
  local needed = needed_from(stream, positions[group.name])
  if is_before(needed, floor) then floor = needed end
end
redis.call('XTRIM', stream, 'MINID', floor)

local appended, archived, owed = counter(counters, 'values'), counter(counters, 'archived'), {}

-- The groups that have yet to read the entry, and those that hold it, each with its pending record.
local function waiting_for(id)
  local waiting = {}
  for _, group in ipairs(configured) do
    local position = positions[group.name]
    if not position or is_before(position['last-delivered-id'], id) then
      waiting[#waiting + 1] = {group = group}
    elseif position.pending > 0 then
      local pending = redis.call('XPENDING', stream, group.name, id, id, 1)[1]
      if pending then waiting[#waiting + 1] = {group = group, pending = pending} end
    end
  end
  return waiting
end

-- A group that is catching up holds the oldest entries, and should get the time to acknowledge them.
local function must_stay(waiting, from, to)
  for _, waiter in ipairs(waiting) do
    if to > archived or (waiter.pending and appended - from <= 1.25 * max_backlog) then return true end
  end
  return false
end

local function trim_first()
  local id, entry = entry_from(stream, '-')
  if not id then return false end
  local from, to = tonumber(entry.offset), entry.offset + entry.count
  -- The newest entry stays, even if it alone exceeds the limit.
  if appended - from <= max_backlog or to == appended then return false end

  local waiting, expired = waiting_for(id), millis(id) < expired_before
  if not expired and must_stay(waiting, from, to) then return false end
  for _, waiter in ipairs(waiting) do
    local group = waiter.group
    if not expired then
      owed[group] = owed[group] or owed_to(group)
      add_range(owed[group], from, to, millis(id))
    elseif waiter.pending then
      -- The group may be keeping up apart from this delivery, so it must not lose it.
      add_dead_letter(group, entry, waiter.pending[4], max_backlog)
    else
      record_loss(group, entry)
    end
    if waiter.pending then
      redis.call('XACK', stream, group.name, id)
      redis.call('ZREM', group.delays, id)
    end
  end
  redis.call('XTRIM', stream, 'MINID', successor(id))
  return true
end

local trimmed = 0
while trimmed < 200 and trim_first() do trimmed = trimmed + 1 end
for group, ranges in pairs(owed) do set_owed(group, ranges) end
return {trimmed == 200 and 1 or 0}
