--!strict
-- A new character's payload is the name of its class.

local classes = require("../lib/classes")

server.on_create_character(function(character, payload)
	if payload == "" then
		payload = "warden"
	end
	local class = classes[payload]
	if not class then
		refuse("Choose a class: warden, ranger or shaman.")
	end
	character.state.class = payload
	character.stats = class.stats
	character.items[class.weapon] = 1
end)
