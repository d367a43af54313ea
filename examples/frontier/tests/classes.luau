--!strict

local classes = require("../scripts/lib/classes")
local kit = require("./lib/kit")

local function spellsOf(player: TestPlayer): string
	local names = {}
	for _, spell in player:request("C_CharacterSheetReq").spells do
		table.insert(names, spell.name)
	end
	table.sort(names)
	return table.concat(names, " ")
end

local function equip(player: TestPlayer, template: number): (any, ...any)
	return player:request("C_EquipReq", { itemInstanceId = kit.stack(player, template) })
end

test("each class begins with its own weapon, spell and stats", function()
	local expected: { [string]: { spell: string, health: number } } = {
		warden = { spell = "hammer_blow", health = 140 },
		ranger = { spell = "aimed_shot", health = 100 },
		shaman = { spell = "haunt", health = 100 },
	}
	for class, start in expected do
		local player = kit.join(class, class)
		assert(equip(player, classes[class].weapon))
		kit.equal(spellsOf(player), start.spell)
		kit.equal(player:request("C_CharacterSheetReq").stats.health, start.health)
	end
end)

test("a class that does not exist is refused", function()
	kit.refused("Choose a class", world.join("Ann", "bard"))
end)

test("another class's weapon cannot be held", function()
	local ann = kit.join("Ann", "shaman")
	assert(ann:grant({ give = { [classes.ranger.weapon] = 1 } }))
	kit.refused("Only a ranger", equip(ann, classes.ranger.weapon))
end)

test("a level brings the class's next spell, for good", function()
	local ann = kit.join("Ann", "ranger")
	ann:look(function(me: Entity)
		me:give_experience(60)
	end)
	world.advance(1)
	kit.equal(spellsOf(ann), "aimed_shot call_coyote")
	ann:relog()
	kit.equal(spellsOf(ann), "aimed_shot call_coyote")
end)
