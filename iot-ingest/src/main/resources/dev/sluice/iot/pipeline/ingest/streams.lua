-- Shared by every script on an ingest or subscription stream. Each entry there has the fields `offset`, the number
-- of values appended before it, and `count`, so the size of any stretch follows from its first entry.

local function as_map(list)
  local map = {}
  for i = 1, #list, 2 do map[list[i]] = list[i + 1] end
  return map
end

local function millis(id)
  return tonumber(string.match(id, '^%d+'))
end

local function is_before(a, b)
  if millis(a) ~= millis(b) then return millis(a) < millis(b) end
  return tonumber(string.match(a, '%d+$')) < tonumber(string.match(b, '%d+$'))
end

local function successor(id)
  return string.format('%s-%d', string.match(id, '^%d+'), tonumber(string.match(id, '%d+$')) + 1)
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function counter(key, field)
  return tonumber(redis.call('HGET', key, field) or 0)
end

-- The id and fields of the first entry at or after `id`, or nothing.
local function entry_from(stream, id)
  local entry = redis.call('XRANGE', stream, id, '+', 'COUNT', 1)[1]
  if entry then return entry[1], as_map(entry[2]) end
end

local function groups_of(stream)
  local groups = {}
  if redis.call('EXISTS', stream) == 1 then
    for _, list in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
      local group = as_map(list)
      groups[group.name] = group
    end
  end
  return groups
end

-- A group that Redis has lost starts again from the beginning, since nobody knows what it had seen.
local function ensure_group(stream, name)
  local reply = redis.pcall('XPENDING', stream, name, '-', '+', 1)
  if reply.err then redis.call('XGROUP', 'CREATE', stream, name, '0', 'MKSTREAM') end
end

-- The lowest id that a group still needs. `group` is nil for one that Redis has lost.
local function needed_from(stream, group)
  if not group then return '0-0' end
  if group.pending > 0 then return redis.call('XPENDING', stream, group.name, '-', '+', 1)[1][1] end
  return successor(group['last-delivered-id'])
end

-- Values not yet delivered, entries delivered but not acknowledged, and the age of the oldest of either.
local function progress(stream, group, appended)
  local _, waiting = entry_from(stream, group and successor(group['last-delivered-id']) or '-')
  local oldest = entry_from(stream, needed_from(stream, group))
  local backlog = waiting and math.max(appended - (tonumber(waiting.offset) or appended), 1) or 0
  return backlog, group and group.pending or 0, oldest and math.max(now() - millis(oldest), 0) or 0
end

-- Whether an owner with a later epoch has been here. If not, this epoch is noted.
local function is_superseded(key, field, epoch)
  local latest = counter(key, field)
  if tonumber(epoch) > latest then redis.call('HSET', key, field, epoch) end
  return tonumber(epoch) < latest
end

-- A full Redis refuses a script's first write if it could take memory, and allows all after that. The scripts that drain
-- it so start with a write that does nothing.
local function proceed_when_full(hash)
  redis.call('HDEL', hash, '')
end
