--!strict
-- The Colossus rises in every layer of the wilds at once. The first of them to fall ends them all,
-- and its slayer gets the one prize of that rising.

if zone.name ~= "wilds" then
	return
end

local calendar = require("./lib/calendar")
local store = require("./lib/store")
local tuning = require("./lib/tuning")

local HEART_OF_THE_MESA = 303

-- `rising` names the latest that this layer has dealt with, and is the key of its slayer's record.
local state: { rising: string?, fallen: string?, colossus: Entity? } = zone.state

local function crumble()
	if state.colossus and state.colossus.exists then
		state.colossus:despawn()
		zone.announce("The Colossus sinks back into the mesa.")
	end
end

zone.subscribe("colossus fell", function(rising)
	state.fallen = rising
	if rising == state.rising then
		crumble()
	end
end)

zone.on("defeated", function(event: DefeatedEvent)
	if event.npc ~= state.colossus then
		return
	end
	local rising, slayer = assert(state.rising), assert(event.earner.character_id)
	-- Of all the layers that get here, `once` lets one through. A letter needs no room in the bag,
	-- and no player who is still online.
	store.commit({
		reason = "colossus",
		once = rising,
		records = { { key = rising, value = json.encode(slayer), revision = 0 } },
		mail = {
			to = slayer,
			from = "The Marshal",
			subject = "For felling the Colossus",
			give = { [HEART_OF_THE_MESA] = 1 },
		},
	})
	zone.publish("colossus fell", rising)
	if store.read(rising) == slayer then
		zone.announce_to_world(`{event.earner.name} has felled the Colossus.`)
	end
end)

calendar.follow(tuning.colossus, function(phase)
	local rising = `colossus of {phase.began_utc}`
	if phase.is_on and rising == state.rising then
		return
	end
	crumble()
	if not phase.is_on or store.read(rising) then
		return
	end
	-- The read took time, in which another layer may have won.
	if rising ~= state.fallen and zone.utc < phase.until_utc then
		state.rising = rising
		state.colossus = zone.spawn("Colossus", assert(zone.place("summit")))
		zone.announce("The Colossus has risen on the mesa.")
	end
end)
