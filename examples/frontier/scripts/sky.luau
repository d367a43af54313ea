--!strict
-- Day and night. Clients are pushed "sky" on entering a zone, and at each dawn and dusk.

local calendar = require("./lib/calendar")
local tuning = require("./lib/tuning")

local function show(player: Entity)
	local night = calendar.phase(tuning.night, zone.utc)
	player:send("sky", { is_night = night.is_on, until_utc = night.until_utc })
end

zone.on("entered", function(event: EnteredEvent)
	show(event.player)
end)

calendar.follow(tuning.night, function(night)
	if zone.name == "wilds" then
		zone.set_spawner("day_herd", not night.is_on)
		zone.set_spawner("night_pack", night.is_on)
		zone.set_spawner("night_bloom", night.is_on)
	end
	for _, player in zone.players() do
		show(player)
	end
end)
