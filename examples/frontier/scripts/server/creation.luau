--!strict
-- A new character's payload is the name of its class.

local classes = require("../lib/classes")

-- For a client that offers no choice, such as the playable page.
local DEFAULT = "warden"

server.on_create_character(function(character, payload)
	local name = if payload == "" then DEFAULT else payload
	local class = classes[name]
	if not class then
		refuse("Choose a class: warden, ranger or shaman.")
	end
	character.state.class = name
	character.stats = class.stats
	character.items[class.weapon] = 1
end)
