// From the title screen into the game.

import { Controls } from "./controls.js";
import { Game } from "./game.js";
import { keepSessionOverReloads } from "./session.js";
import { bagPanel } from "./ui/bag.js";
import { bankDealer } from "./ui/bank.js";
import { showChat } from "./ui/chat.js";
import { craftPanel } from "./ui/craft.js";
import { byId } from "./ui/dom.js";
import { helpPanel } from "./ui/help.js";
import { showHotbar } from "./ui/hotbar.js";
import { Inspector } from "./ui/inspector.js";
import { lootDealer } from "./ui/loot.js";
import { showMenu } from "./ui/menu.js";
import { nearbyPanel } from "./ui/nearby.js";
import { showParty } from "./ui/party.js";
import { questPanel, showTracker } from "./ui/quests.js";
import { playReels } from "./ui/reel.js";
import { showStatus } from "./ui/status.js";
import { showSpeech, talkDealer } from "./ui/talk.js";
import { runTitle } from "./ui/title.js";
import { showTrade } from "./ui/trade.js";
import { showUnits } from "./ui/units.js";
import { vendorDealer } from "./ui/vendor.js";
import { showBackdrop } from "./world/backdrop.js";
import { showMinimap } from "./world/minimap.js";
import { showNotices } from "./world/notices.js";
import { Scene } from "./world/scene.js";
import { Stage } from "./world/stage.js";

const stage = new Stage(/** @type {HTMLCanvasElement} */ (byId("world")));
const inspector = new Inspector();

const stopBackdrop = showBackdrop(stage);
const client = await runTitle({
  tap: (frame, direction) => inspector.note(frame, direction),
});
stopBackdrop();
keepSessionOverReloads(client);

const game = new Game(client);
const scene = new Scene(game, stage);
const bag = bagPanel(game);
const loot = lootDealer(game);
const controls = new Controls(game, scene, {
  VENDOR: vendorDealer(game, bag),
  BANK: bankDealer(game, bag),
  CHEST: loot,
  LOOT: loot,
  NPC: talkDealer(game),
  OBJECT: ({ entityId }) => game.call("C_UseObjectReq", { entityId }),
});
const chat = showChat(game);
const craft = craftPanel(game);
const guides = { controls, bag, craft };

showNotices(game, scene);
showMinimap(game, scene, (point) => controls.walkTo(point));
showUnits(game, chat);
showParty(game);
showTrade(game, bag);
showHotbar(game, controls);
showTracker(game, guides);
showSpeech(game);
showStatus(game);
playReels(game, scene);
showMenu(game, controls, [
  { panel: bag, icon: "bag", key: "B" },
  { panel: craft, icon: "hammer", key: "C" },
  { panel: questPanel(game), icon: "scroll", key: "L" },
  { panel: nearbyPanel(game, controls, chat), icon: "people", key: "N" },
  { panel: inspector.panel(game), icon: "wire", key: "M" },
  { panel: helpPanel(game), icon: "help", key: "H" },
]);
byId("hud").hidden = false;
