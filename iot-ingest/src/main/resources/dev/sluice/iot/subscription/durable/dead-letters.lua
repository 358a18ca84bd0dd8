-- Lists dead letters, oldest first. Own arguments: the id to start after, most letters, most bytes.
-- Returns 1 if more follow, and id, deliveries and values of each.
sweep(1000)
local after, max, budget = ARGV[FIRST_ARG], tonumber(ARGV[FIRST_ARG + 1]), tonumber(ARGV[FIRST_ARG + 2])
local letters = {}
while true do
  local id, entry = entry_from(dead, successor(after))
  if not id then return {0, letters} end
  if #letters == max or budget <= 0 then return {1, letters} end
  letters[#letters + 1] = {id, tonumber(entry.deliveries), entry.values}
  after, budget = id, budget - #entry.values
end
