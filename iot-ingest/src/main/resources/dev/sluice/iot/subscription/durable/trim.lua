-- Trims a subscription's stream: what is past the retention and needed by no group, then what exceeds maxBacklog.
-- A group that still needs the latter gets it from the archive, unless it is past the retention too.
-- To free bytes it goes further, but only through what the archive has. Packed copies stay until the archive has them,
-- since a restore learns there which sources the subscription has had.
-- Own arguments: the time before which entries have expired, maxBacklog, the bytes to free, how far that may reach,
-- 1 if the tenant is at its quota, and whether the list of groups is 'cached' or 'fresh'.
-- Returns 1 if there is more to trim, the bytes freed, the bytes that the subscription takes, and how
-- many expired entries it removed. Returns -1 alone if a cached list lacks one of the stream's groups.
local expired_before, max_backlog = tonumber(ARGV[2]), tonumber(ARGV[3])
local to_free, reach, freed = tonumber(ARGV[4]), ARGV[5], 0
if counter(counters, 'crowded') ~= tonumber(ARGV[6]) then redis.call('HSET', counters, 'crowded', ARGV[6]) end
local positions = groups_of(stream)

-- A group that was made a moment ago would never learn what it is owed.
local listed = {}
for _, group in ipairs(configured) do listed[group.name] = true end
for name in pairs(positions) do
  if not listed[name] and ARGV[7] == 'cached' then return {-1} end
end

local floor = string.format('%.0f-0', expired_before)
for _, group in ipairs(configured) do
  local needed = needed_from(stream, positions[group.name])
  if is_before(needed, floor) then floor = needed end
end
local removed = redis.call('XTRIM', stream, 'MINID', floor)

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

local function may_free(waiting, to)
  for _, waiter in ipairs(waiting) do
    if reach == 'unneeded' or (reach == 'unread' and waiter.pending) then return false end
  end
  return to <= archived
end

local function trim_first()
  local id, entry = entry_from(stream, '-')
  if not id then return false end
  local from, to = tonumber(entry.offset), entry.offset + entry.count
  -- The newest entry stays, even if it alone exceeds the limit.
  local past_backlog, wants_bytes = appended - from > max_backlog, freed < to_free
  if to == appended or not (past_backlog or wants_bytes) then return false end

  local waiting, expired = waiting_for(id), past_backlog and millis(id) < expired_before
  local may_go = expired or (past_backlog and not must_stay(waiting, from, to)) or (wants_bytes and may_free(waiting, to))
  if not may_go then return false end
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
  freed = freed + #entry.values
  if expired then removed = removed + 1 end
  return true
end

-- An entry from before 0.3.0 has no position, and its values count at their usual size.
local function bytes_taken()
  local bytes = 100 * redis.call('ZCARD', sources)
  local _, first = entry_from(stream, '-')
  local _, copy = entry_from(unarchived, '-')
  if copy and copy.position then bytes = bytes + counter(counters, 'copiedBytes') - copy.position end
  if first then bytes = bytes + (first.position and counter(counters, 'bytes') - first.position or 120 * (appended - first.offset)) end
  for _, group in ipairs(configured) do bytes = bytes + counter(group.ledger, 'letterBytes') + counter(group.ledger, 'fedBytes') end
  return bytes
end

local trimmed = 0
while trimmed < 200 and trim_first() do trimmed = trimmed + 1 end
for group, ranges in pairs(owed) do set_owed(group, ranges) end
return {trimmed == 200 and 1 or 0, freed, bytes_taken(), removed}
