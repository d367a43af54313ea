--!strict
-- What a game might do on the commonest events.

local TOWN = assert(zone.place("town"))
-- From the town's centre to the edge of its square, and to its walls.
local SQUARE, WALLS = 20, 48

local deeds: { [Entity]: { kills: number, best_blow: number } } = {}

local function track(player: Entity)
	deeds[player] = { kills = tonumber(player:get_property("kills")) or 0, best_blow = 0 }
end

-- After a reload.
for _, player in zone.players() do
	track(player)
end

zone.on("entered", function(event: EnteredEvent)
	track(event.player)
	event.player:tell(`Welcome, {event.player.name}.`)
end)

zone.on("leaving", function(event: LeavingEvent)
	deeds[event.player] = nil
end)

zone.on("hit", function(event: HitEvent)
	local own = deeds[event.attacker]
	if own and event.damage > own.best_blow then
		own.best_blow = event.damage
		event.attacker:set_state("best_blow", tostring(event.damage))
	end
end)

-- The bots read their kills from this property.
zone.on("died", function(event: DiedEvent)
	local own = deeds[event.killer]
	if own and event.entity.kind == "npc" then
		own.kills += 1
		event.killer:set_property("kills", tostring(own.kills))
	end
end)

zone.allow("attack", function(_, details)
	local at = details.target.position
	return math.max(math.abs(at.x - TOWN.x), math.abs(at.y - TOWN.y)) > WALLS, "no fighting in town"
end)

zone.allow("chat", function(_, details)
	return not string.find(details.text, "://", 1, true), "no links"
end)

zone.on_message("go_to_town", function(player)
	player:teleport(TOWN.x + math.random(-SQUARE, SQUARE), TOWN.y + math.random(-SQUARE, SQUARE))
	return "welcome"
end)
