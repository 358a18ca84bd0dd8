-- Removes dead letters for good. Own arguments: their ids. Returns how many there were.
local discarded = 0
for i = FIRST_ARG, #ARGV do
  if unbury(ARGV[i]) then discarded = discarded + 1 end
end
return {discarded}
