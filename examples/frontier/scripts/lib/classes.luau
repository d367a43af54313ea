--!strict
-- The three classes. A character's own is in its state, under "class".

export type Class = {
	weapon: number,
	stats: { [string]: number },
	-- Each spell, and the level at which the class learns it.
	spells: { [string]: number },
}

local classes: { [string]: Class } = {
	warden = {
		weapon = 201,
		stats = { health = 40, armour = 4 },
		spells = { hammer_blow = 1, stand_fast = 2 },
	},
	ranger = {
		weapon = 202,
		stats = { critical = 10, speed = 10 },
		spells = { aimed_shot = 1, call_coyote = 2 },
	},
	shaman = {
		weapon = 203,
		stats = { mana = 40, mana_regen = 2 },
		spells = { haunt = 1, healing_rain = 2 },
	},
}

return classes
