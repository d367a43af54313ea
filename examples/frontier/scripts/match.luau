--!strict
-- One match in the arena. Once both fighters have come, whoever dies or leaves has lost.

if zone.name ~= "arena" then
	return
end

local key = zone.key
-- A login opens a copy that has no match.
if not key then
	zone.on("entered", function(event: EnteredEvent)
		event.player:revive()
		event.player:transfer("pit")
	end)
	return
end

local ladder = require("./lib/ladder")
local tuning = require("./lib/tuning")

local CORNERS = { "west_corner", "east_corner" }

local expected: { number } = json.decode(key).fighters
local state: { fighters: { Entity }?, isOver: boolean? } = zone.state

local function sendBack(player: Entity, result: { stage: string, winner: string?, points: number? })
	player:revive()
	player:heal(player.max_health)
	player:send("match", result)
	player:transfer("pit")
end

-- With no loser it is a draw, and the ladder stays as it is.
local function finish(loser: Entity?)
	if state.isOver then
		return
	end
	state.isOver = true
	for _, player in zone.players() do
		player:set_team(nil)
	end
	local name: string?, points: number? = nil, nil
	local fighters = state.fighters
	if loser and fighters then
		local winner = if loser == fighters[1] then fighters[2] else fighters[1]
		name = winner.name
		points = ladder.settle(key, assert(winner.character_id), assert(loser.character_id))
	end
	for _, player in zone.players() do
		sendBack(player, { stage = "over", winner = name, points = points })
	end
end

local function fight(fighters: { Entity })
	state.fighters = fighters
	for _, fighter in fighters do
		fighter:send("match", { stage = "countdown", seconds = tuning.countdown_seconds })
	end
	task.wait(tuning.countdown_seconds)
	if state.isOver then
		return
	end
	for _, fighter in fighters do
		fighter:heal(fighter.max_health)
		fighter:set_team(fighter.name)
		fighter:send("match", { stage = "fight", seconds = tuning.match_seconds })
	end
	task.wait(tuning.match_seconds)
	finish(nil)
end

zone.on("opened", function()
	task.wait(tuning.arrival_seconds)
	if not state.fighters then
		finish(nil)
	end
end)

zone.on("entered", function(event: EnteredEvent)
	local corner = table.find(expected, assert(event.player.character_id))
	if state.isOver or not corner then
		sendBack(event.player, { stage = "over" })
		return
	end
	event.player:teleport(assert(zone.place(CORNERS[corner])))
	if #zone.players() == #expected and not state.fighters then
		fight(zone.players())
	end
end)

local function lose(entity: Entity)
	if state.fighters and table.find(state.fighters, entity) then
		finish(entity)
	end
end

zone.on("died", function(event: DiedEvent)
	lose(event.entity)
end)

zone.on("leaving", function(event: LeavingEvent)
	lose(event.player)
end)
