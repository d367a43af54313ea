// The mail window, and the notice of new mail.

import { byId } from "../dom.js";
import { tell } from "../log.js";
import { Panel } from "../panel.js";
import { isShown, tabs } from "../tabs.js";
import { inbox } from "./inbox.js";
import { writingDesk } from "./write.js";

/** @import { Game } from "../../game.js" */

/** @type {(game: Game, notices: () => number) => Panel} `notices` counts each S_MailNotice. */
export function mailPanel(game, notices) {
  const panel = new Panel(game, "Mail", "dialog");
  const desk = writingDesk(game, panel);
  const letters = inbox(game, panel, notices, (to, subject) => {
    desk.address(to, subject);
    views.choose("Write");
  });
  const views = tabs(game, [
    ["Inbox", letters],
    ["Write", desk.element],
  ]);
  panel.body.append(views.element);
  panel.onClose = () => views.choose("Inbox");

  const flag = byId("mail-flag");
  let seen = 0;
  game.watch(
    () => [notices(), isShown(letters), game.catalog],
    () => {
      const { mail } = game.catalog;
      if (!mail) panel.close();
      if (isShown(letters)) seen = notices();
      const hasNews = mail !== undefined && notices() > seen;
      if (hasNews && flag.hidden) {
        tell(`You have mail${mail.at && ` at the ${game.named(mail.at)}`}.`, "good");
      }
      flag.hidden = !hasNews;
    },
  );
  return panel;
}
