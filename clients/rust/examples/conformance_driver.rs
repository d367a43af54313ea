//! Lets the conformance suite steer this SDK. docs/conformance.md has the lines that it speaks.

use std::str::FromStr;
use std::time::Duration;

use tokio::sync::mpsc;
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::{CActReq, CChatReq, CInventoryUseReq, NoticeKind, ServerMessage};
use zoneline_client::{Client, Error, Event, Mirror, Scene};

struct Command(String);

impl Command {
    fn text(&self, key: &str) -> &str {
        let rest = self.0.split_once(&format!("\"{key}\":\"")).map_or("", |(_, rest)| rest);
        rest.split('"').next().unwrap_or_default()
    }

    fn number<T: FromStr>(&self, key: &str) -> Result<T, Error> {
        self.text(key).parse().map_err(|_| Error::Invalid(format!("{key} is no number")))
    }
}

#[derive(Default)]
struct Driver {
    client: Option<Client>,
    scene: Scene,
}

impl Driver {
    /// Returns the fields of the answer.
    async fn obey(&mut self, command: &Command) -> Result<String, Error> {
        if command.text("do") == "connect" {
            let client = Client::connect(command.text("url")).await?;
            tokio::spawn(report_events(client.clone()));
            self.client = Some(client);
            return Ok(String::new());
        }
        let client = self.client.as_mut().ok_or(Error::Closed)?;
        let act = |action| client.call(CActReq { action: Some(action) });
        match command.text("do") {
            "timeout" => {
                *client = client.with_timeout(Duration::from_millis(command.number("ms")?))
            }
            "login" => client.register(command.text("account"), command.text("password")).await?,
            "enter" => _ = client.enter(command.text("character"), true).await?,
            "move" => _ = client.move_to(command.number("x")?, command.number("y")?)?,
            "use" => use_item(client, command.number("template")?).await?,
            "portal" => _ = act(Action::UsePortal(command.text("zone").into())).await?,
            "attack" => _ = act(Action::Attack(command.number("entity")?)).await?,
            "chat" => {
                let text = command.text("text").into();
                client.call(CChatReq { text, ..Default::default() }).await?;
            }
            "player" => return Ok(client.mirror(player)),
            "count" => {
                let template = command.number("template")?;
                return Ok(client.mirror(|mirror| count(mirror, template)));
            }
            "find" => {
                self.scene.update(client);
                let found = client.mirror(|mirror| find(mirror, &self.scene, command.text("name")));
                return Ok(found.unwrap_or(r#""entity":0"#.into()));
            }
            other => return Err(Error::Invalid(format!("{other} is no command"))),
        }
        Ok(String::new())
    }
}

async fn use_item(client: &Client, template: u32) -> Result<(), Error> {
    let request = client.mirror(|mirror| {
        let stack = mirror.inventory().items.iter().find(|item| item.template_id == template)?;
        let (item_instance_id, slot_index) = (stack.item_instance_id, stack.slot_index);
        Some(CInventoryUseReq { item_instance_id, slot_index, ..Default::default() })
    });
    client.operate(request.unwrap_or_default()).await.map(drop)
}

fn player(mirror: &Mirror) -> String {
    let (zone, revision) = (&mirror.zone().zone, mirror.inventory().revision);
    let entity = mirror.me().map_or(0, |me| me.entity_id);
    format!(r#""zone":"{zone}","entity":{entity},"revision":{revision}"#)
}

fn count(mirror: &Mirror, template: u32) -> String {
    let stacks = mirror.inventory().items.iter().filter(|item| item.template_id == template);
    format!(r#""quantity":{}"#, stacks.map(|item| item.quantity).sum::<u32>())
}

fn find(mirror: &Mirror, scene: &Scene, name: &str) -> Option<String> {
    let entity = mirror.entities().find(|entity| entity.name == name)?;
    let (id, health, max_health) = (entity.entity_id, entity.health, entity.max_health);
    let [x, y] = scene.pose(id)?.position;
    Some(format!(r#""entity":{id},"x":{x},"y":{y},"health":{health},"max_health":{max_health}"#))
}

fn code_of(error: &Error) -> i32 {
    error.code().map_or(0, i32::from)
}

fn failure(error: &Error) -> String {
    let name = match error {
        Error::Refused { .. } => "refused",
        Error::Timeout => "timeout",
        Error::Interrupted => "interrupted",
        Error::Closed | Error::Io(_) => "closed",
        _ => "other",
    };
    eprintln!("{error}");
    format!(r#""error":"{name}","code":{}"#, code_of(error))
}

fn describe(push: &ServerMessage) -> Option<String> {
    match push {
        ServerMessage::ZoneEntered(it) => Some(format!(r#""zone","zone":"{}""#, it.zone)),
        ServerMessage::Chat(it) => {
            Some(format!(r#""chat","from":"{}","text":"{}""#, it.from, it.text))
        }
        ServerMessage::Notice(it) => {
            let parties = format!(r#""source":{},"target":{}"#, it.source, it.target);
            match it.kind() {
                NoticeKind::Hit => Some(format!(r#""hit",{parties},"amount":{}"#, it.amount)),
                NoticeKind::Died => Some(format!(r#""died",{parties}"#)),
                _ => None,
            }
        }
        _ => None,
    }
}

async fn report_events(client: Client) {
    let mut events = client.events();
    while let Some(event) = events.next().await {
        let fields = match event {
            Event::Push(push) => describe(&push),
            Event::Disconnected(_) => Some(r#""disconnected""#.into()),
            Event::Resumed => Some(r#""resumed""#.into()),
            _ => None,
        };
        fields.inspect(|fields| println!(r#"{{"event":{fields}}}"#));
    }
    println!(r#"{{"event":"closed","code":{}}}"#, code_of(&client.closed().await));
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (sender, mut commands) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lines().map_while(Result::ok);
        lines.try_for_each(|line| sender.blocking_send(Command(line)))
    });
    let mut driver = Driver::default();
    while let Some(command) = commands.recv().await {
        println!("{{{}}}", driver.obey(&command).await.unwrap_or_else(|error| failure(&error)));
    }
    if let Some(client) = driver.client {
        let _ = client.logout().await;
    }
}
