-- Own arguments: delivery ids. Returns how many were pending.
local finished = 0
for i = FIRST_ARG, #ARGV do finished = finished + finish(locate(ARGV[i])) end
return {finished}
