--!strict
-- What a class means in play: its spells, and weapons that no other may hold.

local classes = require("./lib/classes")

local function teachWhatIsDue(player: Entity)
	for spell, level in classes[assert(player:get_state("class"))].spells do
		if level <= assert(player.level) then
			player:teach(spell)
		end
	end
end

zone.on("entered", function(event: EnteredEvent)
	event.player:set_property("class", event.player:get_state("class"))
	teachWhatIsDue(event.player)
end)

zone.on("level_reached", function(event: LevelReachedEvent)
	teachWhatIsDue(event.player)
end)

zone.allow("equip", function(player, details: EquipDetails)
	local class: string? = assert(zone.item(details.template)).custom.class
	return class == nil or class == player:get_state("class"), `Only a {class} can use that.`
end)
