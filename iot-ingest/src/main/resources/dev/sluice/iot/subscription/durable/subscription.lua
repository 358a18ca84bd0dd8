-- Shared by every script on a subscription.
-- KEYS: stream, counters, sources (the ingest entries lately appended), the drafts of stream and sources during a restore,
-- the packed copies of the entries that the archive has yet to take, then six for each group.
-- ARGV: the groups' names as a JSON array, then the script's own arguments.
local stream, counters, sources, draft_stream, draft_sources, unarchived = unpack(KEYS, 1, 6)

proceed_when_full(counters)

local configured = {}
for i, name in ipairs(cjson.decode(ARGV[1])) do
  local ledger, delays, dead, replays, catch_up, removed = unpack(KEYS, 6 * i + 1, 6 * i + 6)
  configured[i] = {name = name, ledger = ledger, delays = delays, dead = dead, replays = replays, catch_up = catch_up, removed = removed}
end

-- The offset of the stream's first entry, and that entry's id if there is one.
local function stream_start()
  local id, entry = entry_from(stream, '-')
  return id and tonumber(entry.offset) or counter(counters, 'values'), id
end

-- What a group has yet to get of the values that have left the stream: ascending ranges {from, to, at} of offsets,
-- where `at` is when the first of them was appended.
local function owed_to(group)
  return cjson.decode(redis.call('HGET', group.ledger, 'owed') or '[]')
end

local function set_owed(group, ranges)
  if #ranges == 0 then return redis.call('HDEL', group.ledger, 'owed') end
  redis.call('HSET', group.ledger, 'owed', cjson.encode(ranges))
end

local function add_range(ranges, from, to, at)
  local last = ranges[#ranges]
  if last and last.to == from then last.to = to else ranges[#ranges + 1] = {from = from, to = to, at = at} end
end

-- An entry that was fed from the archive has the id (offset + 1)-count, so its range needs no reading.
local function range_of(id)
  return millis(id) - 1, millis(id) - 1 + tonumber(string.match(id, '%d+$'))
end

-- Tells the next checkpoint that a dead letter, or a replayed one, is gone.
local function note_removed(group, kind, id)
  redis.call('XADD', group.removed, '*', 'kind', kind, 'id', id)
end

-- About what Redis spends on an entry. Some servers let no script ask.
local function size_of(entry)
  return #entry.values + 200
end

-- Counts an entry that joins (1) or leaves (-1) a group's dead letters and replays ('letterBytes') or its catch-up ('fedBytes').
local function weigh(group, field, entry, sign)
  redis.call('HSET', group.ledger, field, math.max(counter(group.ledger, field) + sign * size_of(entry), 0))
end

-- Counts an entry in a running total, and returns its position: the size of all that came before it.
local function take_position(total, entry)
  return redis.call('HINCRBY', counters, total, size_of(entry)) - size_of(entry)
end

-- Adds an entry to the stream or its draft.
local function add_entry(key, id, entry)
  local position = take_position('bytes', entry)
  return redis.call('XADD', key, id, 'version', 1, 'offset', entry.offset, 'count', entry.count, 'from', entry.from, 'to', entry.to,
    'values', entry.values, 'source', entry.source or '', 'position', position)
end

local function add_replay(group, id, entry)
  weigh(group, 'letterBytes', entry, 1)
  redis.call('XADD', group.replays, id, 'offset', counter(group.ledger, 'replayedValues'),
    'count', entry.count, 'from', entry.from, 'to', entry.to, 'values', entry.values)
  redis.call('HINCRBY', group.ledger, 'replayedValues', entry.count)
end

-- Whether the tenant is at its quota of Redis, so that no more copies of entries may be made.
local function is_crowded()
  return counter(counters, 'crowded') == 1
end
