--!strict
-- The crypt: a lever opens the gate, the dead rise in waves, and then their king.
-- All that a fight must remember is in `zone.state`, so this file can be edited in mid-fight.

if zone.name ~= "crypt" then
	return
end

local prize = require("./lib/prize")

local WAVES = { 2, 3 }
local SECONDS_BETWEEN_WAVES = 6
local GRAVES = { "west_grave", "east_grave" }

local state: { hasBegun: boolean?, king: Entity?, phase: number? } = zone.state

local function place(name: string): Position
	return assert(zone.place(name), `the map has no {name}`)
end

local function raiseSkeletons(count: number)
	for index = 1, count do
		zone.spawn("Skeleton", place(GRAVES[index % #GRAVES + 1]))
	end
end

-- Each begins once the king is down to this share of his health.
local PHASES: { { below: number, title: string, begin: (king: Entity) -> () } } = {
	{
		below = 2 / 3,
		title = "calling",
		begin = function(king)
			king:say("Rise, and stand by your king!")
			raiseSkeletons(2)
		end,
	},
	{
		below = 1 / 3,
		title = "enraged",
		begin = function(king)
			king:say("I will not lie down again!")
			king:buff("rage", { attack = 2, speed = 30 }, 600)
		end,
	},
}

zone.on("object_used", function(event: ObjectUsedEvent)
	local lever = event.object
	local door = zone.door(lever.custom.door or "")
	if door and not door.is_open then
		door:set_open(true)
		lever:set_property("pulled", true)
		zone.announce(`{event.player.name} pulls the lever, and the gate sinks.`)
	end
end)

zone.on("region_entered", function(event: RegionEnteredEvent)
	if event.region ~= "hall" or event.entity.kind ~= "player" or state.hasBegun then
		return
	end
	state.hasBegun = true
	for wave, count in WAVES do
		zone.announce(`The dead stir: wave {wave} of {#WAVES}.`)
		raiseSkeletons(count)
		task.wait(SECONDS_BETWEEN_WAVES)
	end
	local king = zone.spawn("Bone_King", place("throne"))
	state.king, state.phase = king, 0
	king:say("Who walks in my hall?")
end)

zone.on("hit", function(event: HitEvent)
	local king = event.target
	while king == state.king and king.exists do
		local number = (state.phase or 0) + 1
		local phase = PHASES[number]
		if not phase or king.health > king.max_health * phase.below then
			return
		end
		state.phase = number
		king:set_property("title", phase.title)
		phase.begin(king)
	end
end)

zone.on("died", function(event: DiedEvent)
	if event.entity ~= state.king then
		return
	end
	for _, skeleton in zone.named("Skeleton") do
		skeleton:despawn()
	end
	zone.announce("The Bone King has fallen.")
	prize.claim(zone.players())
end)

-- For a winner whose bag was full.
zone.on("entered", function(event: EnteredEvent)
	prize.handOver(event.player)
end)
