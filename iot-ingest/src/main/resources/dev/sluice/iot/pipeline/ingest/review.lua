-- Compares the journal with the stream. Own arguments: the sources of journal rows.
-- Returns Redis's time, the time before which every entry is finished, the position there, the same time as last
-- trimmed, the shard's limit, the finished sources, and the missing ones.
local groups = groups_of(stream)
local floor, recorded = needed_from(stream, groups.router), needed_from(stream, groups.recorder)
if is_before(recorded, floor) then floor = recorded end

local unfinished, entry = entry_from(stream, floor)
local position = counter(counters, 'bytes')
if unfinished then position = tonumber(entry.position) or counter(counters, 'trimmed') end

local finished, missing = {}, {}
for i = 2, #ARGV do
  local entered = tonumber(redis.call('ZSCORE', sources, ARGV[i]))
  if not entered then
    missing[#missing + 1] = ARGV[i]
  elseif not unfinished or entered < millis(unfinished) then
    finished[#finished + 1] = ARGV[i]
  end
end
return {now(), millis(unfinished or floor), position, counter(counters, 'finished'), counter(counters, 'limit'), finished, missing}
