--!strict
-- zoneline admin call first

local prize = require("../lib/prize")

server.on_call("first", function()
	local winners = prize.winners()
	return if #winners == 0 then "Nobody has felled the Bone King." else prize.names(winners)
end)
