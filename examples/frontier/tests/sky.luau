--!strict

local kit = require("./lib/kit")
local tuning = require("../scripts/lib/tuning")

local function expectNight(player: TestPlayer, isNight: boolean)
	kit.equal(kit.news(player, "sky").is_night, isNight)
	kit.equal(kit.find(player, "Ghoul") ~= nil, isNight)
	kit.equal(kit.find(player, "Moonflower") ~= nil, isNight)
	kit.equal(kit.find(player, "Boar") ~= nil, not isNight)
end

test("ghouls and moonflowers take the boars' place from dusk to dawn", function()
	local ann = kit.join("Ann")
	ann:go("wilds")
	world.advance(tuning.night.from - 2)
	expectNight(ann, false)
	world.advance(4)
	expectNight(ann, true)
	world.advance(tuning.night.lasts)
	expectNight(ann, false)
end)

test("a layer that opens in the night has the night's creatures", function()
	kit.skipTo(tuning.night)
	local ann = kit.join("Ann")
	ann:go_to_layer("wilds", 1)
	world.advance(1)
	expectNight(ann, true)
end)
