// From the title screen into the game.

import { Abilities } from "./abilities.js";
import { Aiming } from "./aiming.js";
import { Controls } from "./controls.js";
import { Game } from "./game.js";
import { Guide } from "./guide.js";
import { Leads } from "./leads.js";
import { bagPanel } from "./ui/bag.js";
import { bankDealer } from "./ui/bank.js";
import { showChat } from "./ui/chat.js";
import { showCompanions } from "./ui/companions.js";
import { showOwnCast } from "./ui/conditions.js";
import { craftPanel } from "./ui/craft.js";
import { byId } from "./ui/dom.js";
import { helpPanel } from "./ui/help.js";
import { Hotbar } from "./ui/hotbar.js";
import { Inspector } from "./ui/inspector.js";
import { lootDealer } from "./ui/loot.js";
import { mailPanel } from "./ui/mail/mail.js";
import { marketPanel } from "./ui/market/market.js";
import { showMenu } from "./ui/menu.js";
import { nearbyPanel } from "./ui/nearby.js";
import { showNews } from "./ui/news.js";
import { showParty } from "./ui/party.js";
import { questPanel, showTracker } from "./ui/quests.js";
import { playReels } from "./ui/reel.js";
import { objectDealer } from "./ui/services.js";
import { socialPanel } from "./ui/social/social.js";
import { spellBook } from "./ui/spellbook.js";
import { showStatus } from "./ui/status.js";
import { showSpeech, talkDealer } from "./ui/talk.js";
import { runTitle } from "./ui/title.js";
import { showTrade } from "./ui/trade.js";
import { showUnits } from "./ui/units.js";
import { vendorDealer } from "./ui/vendor.js";
import { showBackdrop } from "./world/backdrop.js";
import { showMinimap } from "./world/minimap.js";
import { showNotices } from "./world/notices.js";
import { showProjectiles } from "./world/projectiles.js";
import { Scene } from "./world/scene.js";
import { Stage } from "./world/stage.js";
import { showTelegraphs } from "./world/telegraphs.js";

const stage = new Stage(/** @type {HTMLCanvasElement} */ (byId("world")));
const inspector = new Inspector();

// The first may come on entering, before there is a game to listen.
let mailNotices = 0;
const stopBackdrop = showBackdrop(stage);
const client = await runTitle({
  tap: (frame, direction) => {
    inspector.note(frame, direction);
    if (frame.type === "S_MailNotice") mailNotices++;
  },
});
stopBackdrop();

const game = new Game(client);
const leads = new Leads(game);
const scene = new Scene(game, stage, leads);
const aiming = new Aiming(game, scene);
const abilities = new Abilities(game, aiming);
const hotbar = new Hotbar(game, abilities);
const bag = bagPanel(game, hotbar);
const loot = lootDealer(game);
const chat = showChat(game);
const mail = mailPanel(game, () => mailNotices);
const market = marketPanel(game);
const social = socialPanel(game, chat, { mail, market });
const controls = new Controls(game, scene, {
  VENDOR: vendorDealer(game, bag),
  BANK: bankDealer(game, bag),
  CHEST: loot,
  LOOT: loot,
  NPC: talkDealer(game),
  OBJECT: objectDealer(game, {
    mail: (entity) => mail.open(mail.title, entity),
    market: (entity) => market.open(market.title, entity),
    guilds: social.hall,
  }),
});
const craft = craftPanel(game);
const guide = new Guide(game, { controls, abilities, leads, bag, craft });
const messages = inspector.panel(game);
const quests = questPanel(game, guide, leads);

hotbar.bindKeys(controls);
showNotices(game, scene);
showTelegraphs(game, scene);
showProjectiles(game, scene);
showMinimap(game, scene, leads, (point) => controls.walkTo(point));
showUnits(game, chat);
showOwnCast(game);
showCompanions(game, abilities);
showParty(game);
showTrade(game, bag);
showTracker(game, guide, quests);
showSpeech(game);
showStatus(game);
showNews(game);
playReels(game, scene);
showMenu(game, controls, aiming, [
  { panel: bag, icon: "bag", key: "B" },
  { panel: spellBook(game, hotbar), icon: "book", key: "K" },
  { panel: craft, icon: "hammer", key: "C" },
  { panel: quests, icon: "scroll", key: "L" },
  { panel: nearbyPanel(game, controls, chat, leads), icon: "people", key: "N" },
  { panel: social.panel, icon: "banner", key: "G" },
  { panel: messages, icon: "wire", key: "M" },
  { panel: helpPanel(game, messages), icon: "help", key: "H" },
]);
byId("hud").hidden = false;
